/* The formats of a report, and what the page and the picture share. */
#pragma once

#include "harness/report/document.h"

void assay_write_text(const Document *document, FILE *out);
void assay_write_markdown(const Document *document, FILE *out);
void assay_write_html(const Document *document, FILE *out);
void assay_write_csv(const Document *document, FILE *out);
void assay_write_svg(const Document *document, FILE *out);

/* Writes text for an element or an attribute of HTML or XML. Bytes that neither allows become U+FFFD. */
void assay_write_escaped(const char *text, FILE *out);

#define CHART_WIDTH 940
extern const char assay_chart_style[];

/* Writes the chart's elements, from the origin down, and gives their height. */
double assay_chart_draw(const Chart *chart, FILE *out);

/* An <svg> element around the charts, one below the other. `head`, markup to put first in it, makes it a
 * file. */
void assay_write_charts(const Chart *charts, size_t count, const char *head, FILE *out);
