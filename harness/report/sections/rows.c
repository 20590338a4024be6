/* Headings and cells come from the table of metrics. */
#include "harness/report/sections/rows.h"

ResultTable assay_rows_begin(const MetricId *metrics)
{
    ResultTable rows = {NEW_TABLE("query", "system", "verdict", ">rows"), metrics};
    for (; *metrics != METRIC_COUNT; metrics++) {
        const Metric *metric = &assay_metrics[*metrics];
        OWNED char *heading = assay_format("%s%s%s", metric->heading,
                                           *metric->heading && *metric->unit ? " " : "", metric->unit);
        assay_table_column(&rows.table, heading, ALIGN_RIGHT);
    }
    return rows;
}

void assay_rows_ratio_columns(ResultTable *rows, const char *what, const char *base)
{
    OWNED char *heading = assay_format(">%svs %s", what, assay_system_title(base));
    ADD_COLUMNS(&rows->table, heading, ">range");
}

void assay_rows_add(ResultTable *rows, json_object *entry, const char *verdict)
{
    assay_table_cell(&rows->table, "%s", QUERY_OF(entry));
    ADD_CELLS(&rows->table, assay_run_system(entry).text, verdict ? verdict : STATUS_OF(entry),
              assay_figure_count(assay_json_number(entry, "size")).text);
    for (const MetricId *id = rows->metrics; *id != METRIC_COUNT; id++)
        ADD_CELLS(&rows->table, assay_metrics[*id].format(assay_metric_get(entry, *id)).text);
}

void assay_rows_add_ratio(ResultTable *rows, Ratio ratio)
{
    ADD_CELLS(&rows->table, assay_figure_ratio(ratio.value).text, assay_ratio_range(ratio).text);
}

Lane *assay_rows_lane(Chart *chart, const StoredRun *run, json_object *entry)
{
    return assay_chart_lane(chart, QUERY_OF(entry), assay_run_system(entry).text,
                            assay_json_is(entry, "system", run->reference));
}

const char *assay_text_in(json_object *object, const char *key)
{
    return assay_json_text(object, key) ? assay_json_text(object, key) : "";
}

static void add_members(Buffer *out, const char *prefix, json_object *object)
{
    json_object_object_foreach (object, name, value) {
        OWNED char *path = assay_format("%s%s.", prefix, name);
        if (json_object_is_type(value, json_type_object))
            add_members(out, path, value);
        else if (value)
            assay_buffer_print(out, "%s%s%s=%s", out->length ? ", " : "", prefix, name,
                               json_object_get_string(value));
    }
}

char *assay_spell_members(json_object *object)
{
    Buffer out = {0};
    if (object)
        add_members(&out, "", object);
    return assay_buffer_take(&out);
}
