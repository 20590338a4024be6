/* A report as a list of blocks. Sections add them, and each format spells them; texts here are never markup.
 */
#pragma once

#include "harness/report/chart.h"
#include "harness/report/runs.h"

typedef enum {
    BLOCK_SECTION,
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_CODE,
    BLOCK_TILES, /* a table with a row for each headline: its verdict or "", its figure, what that is */
    BLOCK_TABLE,
    BLOCK_FIGURES, /* a table that the chart before it already shows */
    BLOCK_FACTS,   /* a table of names and values */
    BLOCK_CHART,
} BlockKind;

typedef struct {
    BlockKind kind;
    char *text;
    Table table;
    Chart chart;
} Block;

typedef struct {
    const Runs *runs;
    const char *title;
    bool is_brief; /* it follows the run itself, on a terminal */
    Block *blocks;
    size_t count, capacity;
    const char *section; /* its heading is added with its first block, so an empty section leaves no trace */
} Document;

void assay_document_free(Document *document);

void assay_document_text(Document *document, BlockKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Each takes over its last argument, and drops it if it is empty. */
void assay_document_table(Document *document, BlockKind kind, Table *table);
void assay_document_chart(Document *document, Chart *chart);

/* A chart and the table of its figures, under the run's title. */
void assay_document_exhibit(Document *document, const StoredRun *run, Chart *chart, Table *table);

/* A table from its headings, which end with NULL. One that starts with '>' is of a right-aligned column. */
Table assay_document_new_table(const char *const *headings);
#define NEW_TABLE(...) assay_document_new_table((const char *const[]){__VA_ARGS__, NULL})

void assay_document_columns(Table *table, const char *const *headings);
#define ADD_COLUMNS(table, ...) assay_document_columns(table, (const char *const[]){__VA_ARGS__, NULL})

/* Adds cells. A figure that was not measured leaves its cell empty, so that a column of them is left out. */
void assay_document_cells(Table *table, const char *const *texts);
#define ADD_CELLS(table, ...) assay_document_cells(table, (const char *const[]){__VA_ARGS__, NULL})

/* A bit for each column that has text in some row. */
unsigned long long assay_document_filled_columns(const Table *table);
