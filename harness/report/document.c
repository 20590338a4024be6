/* Puts a report together from its sections. */
#include "harness/report/document.h"

#include "harness/report/sections/sections.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A section is about all the runs at once, or about each latest run of one suite. */
static const struct {
    const char *title;
    void (*add_all)(Document *document);
    const char *suite;
    void (*add_run)(Document *document, const Run *run);
} sections[] = {
    {"Verdicts", .add_all = assay_section_verdicts},
    {"Throughput", .suite = "nexmark", .add_run = assay_section_throughput},
    {"Latency", .suite = "nexmark", .add_run = assay_section_latency},
    {"State", .suite = "nexmark", .add_run = assay_section_state},
    {"Profiles", .suite = "nexmark", .add_run = assay_section_profiles},
    {"Spatial queries", .suite = "spatial", .add_run = assay_section_spatial},
    {"CPU against GPU", .suite = "spatial", .add_run = assay_section_device},
    {"Growth with size", .add_all = assay_section_growth},
    {"Change between runs", .add_all = assay_section_change},
    {"Conditions", .add_all = assay_section_conditions},
};

void assay_document_build(Document *document, const Runs *runs)
{
    *document = (Document){.runs = runs};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        document->section = sections[i].title;
        if (sections[i].add_all)
            sections[i].add_all(document);
        FOR_EACH_RUN (runs)
            if (sections[i].add_run && assay_run_is(run, sections[i].suite) && !run->superseded)
                sections[i].add_run(document, run);
    }
}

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

void assay_document_exhibit(Document *document, const Run *run, Chart *chart, Table *table)
{
    if (has_rows(table) && document->runs->count > 1)
        assay_document_text(document, BLOCK_HEADING, "Run %d: %s", run->number, run->title);
    else if (has_rows(table))
        assay_document_text(document, BLOCK_HEADING, "%s", run->title);
    BlockKind kind = chart->count ? BLOCK_FIGURES : BLOCK_TABLE;
    assay_document_chart(document, chart);
    assay_document_table(document, kind, table);
}

Table assay_document_new_table(const char *const *headings)
{
    Table table = {0};
    for (; *headings; headings++)
        assay_table_column(&table, *headings + (**headings == '>'),
                           **headings == '>' ? ALIGN_RIGHT : ALIGN_LEFT);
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
