/* CSV as RFC 4180 has it: a row for each result, with the conditions of its run. */
#include "harness/report/formats/formats.h"
#include "harness/report/sections/rows.h"

#include <string.h>

/* Paths in an object that has the result's members, and the run's. Metrics that are not here come after them.
 */
static const char *const columns[] = {
    "suite",
    "query",
    "system",
    "status",
    "median_ms",
    "events",
    "events_per_second",
    "state_bytes",
    "latency_ms.p50",
    "latency_ms.p95",
    "latency_ms.p99",
    "checkpoint_overhead",
    "size",
    "compressed",
    "cold_ms",
    "rows_processed",
    "path",
    "peak_device_bytes",
    "cpu_seconds",
    "source",
    "sink",
    "threads",
    "batch",
    "params",
    "parameters",
    "profile",
    "samples_ms",
    "reason",
    "date",
    "cpu",
    "cores",
    "memory_bytes",
    "os",
    "versions",
    "settings",
    "seed",
    "command",
    "run",
};

/* A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first. */
static void write_text(const char *text, FILE *out)
{
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@\t\r\n", first), quoted = formula || strpbrk(text, ",;\"\t\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

static void write_value(json_object *value, FILE *out)
{
    if (json_object_is_type(value, json_type_object)) {
        OWNED char *members = assay_spell_members(value);
        write_text(members, out);
    } else if (json_object_is_type(value, json_type_string) || json_object_is_type(value, json_type_array)) {
        write_text(json_object_get_string(value), out);
    } else if (value) {
        fputs(json_object_get_string(value), out);
    }
}

static void write_row(const StoredRun *run, json_object *entry, const Strings *paths, FILE *out)
{
    OWNED_JSON *row = json_object_new_object();
    assay_json_merge(row, entry);
    assay_json_merge(row, run->environment);
    json_object_object_add(row, "seed", json_object_get(assay_json_at(row, "settings.seed")));
    assay_json_set_number(row, "run", run->number);
    if (assay_json_is(entry, "status", "FAILED")) {
        json_object_object_del(row, "latency_ms");
        json_object_object_del(row, "samples_ms");
        assay_metrics_clear(row, assay_json_text(entry, "suite"));
    }
    for (size_t i = 0; i < paths->count; i++) {
        write_value(assay_json_at(row, paths->items[i]), out);
        fputs(i + 1 < paths->count ? "," : "\r\n", out);
    }
}

void assay_write_csv(const Document *document, FILE *out)
{
    OWNED_STRINGS paths = {0};
    for (size_t i = 0; i < COUNT_OF(columns) + METRIC_COUNT; i++) {
        const char *path = i < COUNT_OF(columns) ? columns[i] : assay_metrics[i - COUNT_OF(columns)].name,
                   *dot = strchr(path, '.');
        if (assay_strings_has(&paths, path))
            continue;
        assay_strings_add(&paths, "%s", path);
        fprintf(out, dot ? "%slatency_%s_ms" : "%s%s", i ? "," : "", dot ? dot + 1 : path);
    }
    fputs("\r\n", out);
    FOR_EACH_RUN (document->runs)
        FOR_EACH_ENTRY (run)
            write_row(run, entry, &paths, out);
}
