/* The <svg> element around charts, and the picture of a report's headline ones. */
#include "harness/report/formats/formats.h"

#define MAX_HEADLINES 2

const char assay_chart_style[] = {
#include "chart_css.inc"
};

void assay_write_charts(const Chart *charts, size_t count, const char *head, FILE *out)
{
    OWNED char *body = NULL;
    size_t length;
    FILE *drawing = open_memstream(&body, &length);
    if (!drawing)
        return;
    double height = 0;
    for (size_t i = 0; i < count; i++) {
        fprintf(drawing, "<g transform=\"translate(0 %.0f)\">\n", height);
        height += assay_chart_draw(&charts[i], drawing);
        fputs("</g>\n", drawing);
    }
    fclose(drawing);
    fprintf(out, "<svg%s class=\"chart\" viewBox=\"0 0 %d %.0f\" width=\"%d\" role=\"img\" aria-label=\"",
            head ? " xmlns=\"http://www.w3.org/2000/svg\"" : "", CHART_WIDTH, height, CHART_WIDTH);
    assay_write_escaped(count ? charts[0].title : "", out);
    fprintf(out, "\">\n%s%s</svg>\n", head ? head : "", body);
}

/* It brings its own background, since a page's theme need not be the one that the picture is told of. */
void assay_write_svg(const Document *document, FILE *out)
{
    Chart charts[MAX_HEADLINES];
    OWNED_STRINGS titles = {0};
    size_t count = 0;
    for (size_t i = 0; i < document->count && count < MAX_HEADLINES; i++) {
        const Chart *chart = &document->blocks[i].chart;
        if (!chart->headline || (count > 0 && chart->kind == charts[0].kind))
            continue;
        assay_strings_add(&titles, "%s · %s", chart->title, chart->headline);
        charts[count] = *chart;
        charts[count].title = titles.items[count];
        count++;
    }
    OWNED char *head = assay_format(
        "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\" rx=\"12\"/>\n",
        assay_chart_style);
    assay_write_charts(charts, count, head, out);
}
