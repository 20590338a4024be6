/* CSV as RFC 4180 has it: a row for each result, with the conditions of its run. */
#include "harness/report/formats/formats.h"
#include "harness/report/sections/sections.h"

#include <string.h>

typedef enum {
    IN_RESULT,
    IN_LATENCY,
    IN_ENVIRONMENT,
    IN_SETTINGS,
    MEASURED, /* in the result, unless it FAILED */
} Place;

static const struct {
    const char *key;
    Place place;
} columns[] = {
    {"suite", IN_RESULT},
    {"query", IN_RESULT},
    {"system", IN_RESULT},
    {"status", IN_RESULT},
    {"median_ms", MEASURED},
    {"events", IN_RESULT},
    {"events_per_second", MEASURED},
    {"state_bytes", MEASURED},
    {"p50", IN_LATENCY},
    {"p95", IN_LATENCY},
    {"p99", IN_LATENCY},
    {"checkpoint_overhead", MEASURED},
    {"size", IN_RESULT},
    {"compressed", IN_RESULT},
    {"cold_ms", MEASURED},
    {"rows_processed", IN_RESULT},
    {"path", IN_RESULT},
    {"peak_device_bytes", MEASURED},
    {"cpu_seconds", MEASURED},
    {"source", IN_RESULT},
    {"sink", IN_RESULT},
    {"threads", IN_RESULT},
    {"batch", IN_RESULT},
    {"params", IN_RESULT},
    {"parameters", IN_RESULT},
    {"profile", MEASURED},
    {"samples_ms", MEASURED},
    {"reason", IN_RESULT},
    {"date", IN_ENVIRONMENT},
    {"cpu", IN_ENVIRONMENT},
    {"cores", IN_ENVIRONMENT},
    {"memory_bytes", IN_ENVIRONMENT},
    {"os", IN_ENVIRONMENT},
    {"versions", IN_ENVIRONMENT},
    {"settings", IN_ENVIRONMENT},
    {"seed", IN_SETTINGS},
    {"command", IN_ENVIRONMENT},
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

static void write_row(const Run *run, json_object *entry, FILE *out)
{
    json_object *measured = assay_json_is(entry, "status", "FAILED") ? NULL : entry;
    json_object *places[] = {
        [IN_RESULT] = entry,
        [IN_LATENCY] = assay_json_object(measured, "latency_ms"),
        [IN_ENVIRONMENT] = run->environment,
        [IN_SETTINGS] = assay_json_object(run->environment, "settings"),
        [MEASURED] = measured,
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        write_value(json_object_object_get(places[columns[i].place], columns[i].key), out);
        fputc(',', out);
    }
    fprintf(out, "%d\r\n", run->number);
}

void assay_write_csv(const Document *document, FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        fprintf(out, columns[i].place == IN_LATENCY ? "latency_%s_ms," : "%s,", columns[i].key);
    fputs("run\r\n", out);
    FOR_EACH_RUN (document->runs)
        FOR_EACH_ENTRY (run)
            write_row(run, entry, out);
}
