/* One page with its style and charts inside it. It has no script, and loads nothing. */
#include "harness/report/formats/formats.h"

#include <string.h>

static const char page_style[] = {
#include "page_css.inc"
};

static void write_element(const char *open, const char *text, const char *close, FILE *out)
{
    fputs(open, out);
    assay_write_escaped(text, out);
    fputs(close, out);
}

static const char *tone_of(const char *verdict)
{
    if (!*verdict || strcmp(verdict, "skipped") == 0)
        return "plain";
    return strcmp(verdict, "ok") == 0 ? "good" : strcmp(verdict, "unverified") == 0 ? "doubt" : "bad";
}

static void write_cell(const Table *table, size_t row, size_t column, FILE *out)
{
    const char *heading = table->cells.items[column],
               *text = table->cells.items[row * table->columns + column];
    const char *tag = row ? "td" : "th";
    bool prose = strcmp(heading, "why") == 0 || strcmp(heading, "note") == 0;
    fprintf(out, "<%s%s>", tag,
            table->right_aligned >> column & 1 ? " class=\"number\""
            : prose                            ? " class=\"prose\""
                                               : "");
    if (row && strcmp(heading, "verdict") == 0) {
        fprintf(out, "<span class=\"badge %s\">", tone_of(text));
        write_element("", text, "</span>", out);
    } else {
        assay_write_escaped(text, out);
    }
    fprintf(out, "</%s>", tag);
}

static void write_table(const Table *table, FILE *out)
{
    unsigned long long filled = assay_document_filled_columns(table);
    fputs("<div class=\"card\"><table>\n", out);
    for (size_t row = 0; row < table->cells.count / table->columns; row++) {
        fputs("<tr>", out);
        for (size_t column = 0; column < table->columns; column++)
            if (filled >> column & 1)
                write_cell(table, row, column, out);
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void write_tiles(const Table *table, FILE *out)
{
    fputs("<div class=\"tiles\">\n", out);
    for (size_t i = table->columns; i < table->cells.count; i += table->columns) {
        fprintf(out, "<div class=\"card tile %s\">", tone_of(table->cells.items[i]));
        write_element("<strong>", table->cells.items[i + 1], "</strong>", out);
        write_element("<p>", table->cells.items[i + 2], "</p></div>\n", out);
    }
    fputs("</div>\n", out);
}

static void write_facts(const Table *table, FILE *out)
{
    fputs("<dl>\n", out);
    for (size_t i = table->columns; i < table->cells.count; i += table->columns) {
        write_element("<dt>", table->cells.items[i], "</dt>", out);
        write_element("<dd>", table->cells.items[i + 1], "</dd>\n", out);
    }
    fputs("</dl>\n", out);
}

static void write_block(const Block *block, size_t index, FILE *out)
{
    switch (block->kind) {
    case BLOCK_SECTION:
        fprintf(out, "<h2 id=\"s%zu\">", index);
        write_element("", block->text, "</h2>\n", out);
        break;
    case BLOCK_HEADING:
        write_element("<h3>", block->text, "</h3>\n", out);
        break;
    case BLOCK_TEXT:
        write_element("<p>", block->text, "</p>\n", out);
        break;
    case BLOCK_CODE:
        write_element("<pre>", block->text, "</pre>\n", out);
        break;
    case BLOCK_TILES:
        write_tiles(&block->table, out);
        break;
    case BLOCK_TABLE:
        write_table(&block->table, out);
        break;
    case BLOCK_FIGURES:
        fputs("<details><summary>All figures</summary>\n", out);
        write_table(&block->table, out);
        fputs("</details>\n", out);
        break;
    case BLOCK_FACTS:
        write_facts(&block->table, out);
        break;
    case BLOCK_CHART:
        fputs("<figure class=\"card\">\n", out);
        assay_write_charts(&block->chart, 1, NULL, out);
        fputs("</figure>\n", out);
        break;
    }
}

static void write_header(const Document *document, FILE *out)
{
    json_object *latest = document->runs->items[document->runs->count - 1].environment;
    const char *date = assay_json_text(latest, "date"), *cpu = assay_json_text(latest, "cpu");
    OWNED char *line =
        assay_format("%zu run%s%s%.10s%s%s", document->runs->count, document->runs->count == 1 ? "" : "s",
                     date ? " · " : "", date ? date : "", cpu ? " · " : "", cpu ? cpu : "");
    write_element("<header><h1>", document->title, "</h1>", out);
    write_element("<p>", line, "</p></header>\n<nav>", out);
    for (size_t i = 0; i < document->count; i++) {
        if (document->blocks[i].kind != BLOCK_SECTION)
            continue;
        fprintf(out, "<a href=\"#s%zu\">", i);
        write_element("", document->blocks[i].text, "</a>", out);
    }
    fputs("</nav>\n", out);
}

void assay_write_html(const Document *document, FILE *out)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<style>\n%s%s</style>\n",
            assay_chart_style, page_style);
    write_element("<title>", document->title, "</title>\n</head>\n<body>\n", out);
    write_header(document, out);
    fputs("<main>\n", out);
    for (size_t i = 0; i < document->count; i++)
        write_block(&document->blocks[i], i, out);
    fputs("</main>\n</body>\n</html>\n", out);
}
