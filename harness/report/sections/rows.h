/* The tables and the lanes that have a row for each result. */
#pragma once

#include "harness/report/document.h"
#include "harness/report/ratios.h"

#define QUERY_OF(entry) assay_json_text(entry, "query")
#define STATUS_OF(entry) assay_json_text(entry, "status")

/* A table that starts with the query, the system, the verdict, the size and a column for each of the
 * `metrics`. */
typedef struct {
    Table table;
    const MetricId *metrics; /* ends with METRIC_COUNT */
} ResultTable;

#define METRICS(...) ((const MetricId[]){__VA_ARGS__, METRIC_COUNT})

ResultTable assay_rows_begin(const MetricId *metrics);
/* Two more columns, for a ratio over `base` and its range. */
void assay_rows_ratio_columns(ResultTable *rows, const char *what, const char *base);

/* Starts the entry's row. `verdict` is NULL for its status. */
void assay_rows_add(ResultTable *rows, json_object *entry, const char *verdict);
void assay_rows_add_ratio(ResultTable *rows, Ratio ratio);

Lane *assay_rows_lane(Chart *chart, const StoredRun *run, json_object *entry);

/* The member's text, or "". */
const char *assay_text_in(json_object *object, const char *key);
/* "name=value, ..." for an object that may be NULL, with nested ones as "outer.name". The caller frees it. */
char *assay_spell_members(json_object *object);
