/* Collects the blocks of a report. */
#include "harness/report/document.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void assay_document_free(Document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free(document->blocks[i].text);
        assay_table_free(&document->blocks[i].table);
        assay_chart_free(&document->blocks[i].chart);
    }
    free(document->blocks);
    *document = (Document){0};
}

static void add(Document *document, Block block)
{
    document->blocks = assay_grow(document->blocks, &document->capacity, document->count + 2, sizeof block);
    if (document->section)
        document->blocks[document->count++] = (Block){BLOCK_SECTION, .text = assay_copy(document->section)};
    document->section = NULL;
    document->blocks[document->count++] = block;
}

void assay_document_text(Document *document, BlockKind kind, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0)
        add(document, (Block){kind, .text = text});
    va_end(arguments);
}

static bool has_rows(const Table *table)
{
    return table->cells.count > table->columns;
}

void assay_document_table(Document *document, BlockKind kind, Table *table)
{
    if (has_rows(table))
        add(document, (Block){kind, .table = *table});
    else
        assay_table_free(table);
}

void assay_document_chart(Document *document, Chart *chart)
{
    assay_chart_arrange(chart);
    if (chart->count)
        add(document, (Block){BLOCK_CHART, .chart = *chart});
    else
        assay_chart_free(chart);
}

void assay_document_exhibit(Document *document, const StoredRun *run, Chart *chart, Table *table)
{
    if (has_rows(table) && document->runs->count > 1)
        assay_document_text(document, BLOCK_HEADING, "Run %d: %s", run->number, run->title);
    else if (has_rows(table))
        assay_document_text(document, BLOCK_HEADING, "%s", run->title);
    BlockKind kind = chart->count ? BLOCK_FIGURES : BLOCK_TABLE;
    assay_document_chart(document, chart);
    assay_document_table(document, kind, table);
}

void assay_document_columns(Table *table, const char *const *headings)
{
    for (; *headings; headings++)
        assay_table_column(table, *headings + (**headings == '>'),
                           **headings == '>' ? ALIGN_RIGHT : ALIGN_LEFT);
}

Table assay_document_new_table(const char *const *headings)
{
    Table table = {0};
    assay_document_columns(&table, headings);
    return table;
}

void assay_document_cells(Table *table, const char *const *texts)
{
    for (; *texts; texts++)
        assay_table_cell(table, "%s", strcmp(*texts, "-") == 0 ? "" : *texts);
}

unsigned long long assay_document_filled_columns(const Table *table)
{
    unsigned long long filled = 0;
    for (size_t i = table->columns; i < table->cells.count; i++)
        filled |= (unsigned long long)(*table->cells.items[i] != '\0') << i % table->columns;
    return filled;
}
