/* Reads a query's directives, and fills in its SQL. */
#include "harness/nexmark/query.h"

#include "common/duration.h"
#include "harness/runner/directives.h"

#include <math.h>
#include <string.h>

#define LONGEST_INTERVAL_MS (999 * 86400e3)

static bool read_assignments(char *words, json_object *into, Error *error)
{
    for (char *word; (word = strsep(&words, " "));)
        if (*word && !assay_assignment_read(word, into, error))
            return false;
    return true;
}

static bool read_streams(void *query, char *words, Error *error)
{
    (void)query;
    return *words || assay_fail(error, "@streams names the tables that the query reads, and may be left out");
}

static bool read_unofficial(void *query, char *words, Error *error)
{
    ((Query *)query)->is_unofficial = true;
    return !*words || assay_fail(error, "@unofficial takes no words");
}

static bool read_param(void *query, char *words, Error *error)
{
    return assay_assignment_read(words, ((Query *)query)->params, error);
}

static bool read_setting(void *query, char *words, Error *error)
{
    return assay_assignment_read(words, ((Query *)query)->settings, error);
}

static bool read_scale(void *query, char *words, Error *error)
{
    Workload *workload = query;
    return assay_scale_read(words, &workload->rules, assay_json_child(workload->fields, "scales"), error);
}

static bool read_clock(void *context, char *words, Error *error)
{
    static const char *const required[] = {"size", "start", "end", "key", "count"};
    Query *query = context;
    query->base.varies = true;
    if (!read_assignments(words, query->clock, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!assay_json_text(query->clock, required[i]))
            return assay_fail(error, "@clock needs %s=", required[i]);
    return assay_query_clock_ms(query) > 0 ||
           assay_fail(error, "size= must name an earlier @param that is a duration");
}

static bool read_variant(void *query, char *words, Error *error)
{
    const char *name = strsep(&words, " ");
    return read_assignments(words, assay_json_child(((Query *)query)->variants, name), error);
}

static bool read_trigger(void *context, char *words, Error *error)
{
    static const char *const kinds[][5] = {{"row", "columns"},
                                           {"probe", "result"},
                                           {"join", "result", "first", "link", "second"},
                                           {"window", "time"}};
    Query *query = context;
    assay_json_set_text(query->trigger, "kind", strsep(&words, " "));
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !assay_json_is(query->trigger, "kind", *kinds[kind]))
        kind++;
    if (kind == COUNT_OF(kinds))
        return assay_fail(error, "a trigger is row, probe, join or window");
    if (!read_assignments(words, query->trigger, error))
        return false;
    for (size_t i = 1; i < COUNT_OF(*kinds) && kinds[kind][i]; i++)
        if (!assay_json_text(query->trigger, kinds[kind][i]))
            return assay_fail(error, "@trigger %s needs %s=", *kinds[kind], kinds[kind][i]);
    const char *size = assay_json_text(query->trigger, "size");
    return !size || assay_json_text(query->params, size) ||
           assay_fail(error, "size= must name an earlier @param");
}

static bool read_live(void *query, char *words, Error *error)
{
    return read_assignments(words, ((Query *)query)->live_params, error);
}

Query *assay_query_new(const QueryFile *file, Error *error)
{
    static const Directive directives[] = {
        {"param", read_param},
        {"set", read_setting},
        {"scale", read_scale},
        {"clock", read_clock},
        {"variant", read_variant},
        {"trigger", read_trigger},
        {"live", read_live},
        {"streams", read_streams},
        {"unofficial", read_unofficial},
        {0},
    };
    Query *query = KEEP_NEW(1, Query);
    *query = (Query){
        .base = {file->name, file->name, assay_json_lasting(), .rules.typed = !file->is_users},
        .file = *file,
        .params = assay_json_lasting(),
        .variants = assay_json_lasting(),
        .settings = assay_json_lasting(),
        .clock = assay_json_lasting(),
        .trigger = assay_json_lasting(),
        .live_params = assay_json_lasting(),
    };
    return assay_directives_read(file, directives, query, error) ? query : NULL;
}

bool assay_query_is_custom(const Query *query)
{
    return query->file.is_users || query->is_tuned;
}

bool assay_query_reads(const Query *query, const SourceTable *wanted)
{
    FOR_EACH_TABLE (query)
        if (table == wanted)
            return true;
    return false;
}

int64_t assay_query_events(const Query *query)
{
    int64_t events = 0;
    FOR_EACH_TABLE (query)
        events += table->is_lookup ? 0 : table->rows;
    return events;
}

int64_t assay_query_clock_ms(const Query *query)
{
    const char *param = assay_json_text(query->clock, "size");
    const char *size = param ? assay_json_text(query->params, param) : NULL;
    int64_t size_ms;
    return size && common_duration_parse(size, &size_ms) ? size_ms : 0;
}

static void set_duration(json_object *values, const char *name, double millis)
{
    OWNED char *text = assay_format("%.0fms", fmin(millis, LONGEST_INTERVAL_MS));
    assay_json_set_text(values, name, text);
}

bool assay_query_expand(const Query *query, const char *sql, Dialect dialect, Buffer *out, Error *error)
{
    OWNED_JSON *values = json_object_new_object();
    FOR_EACH_TABLE (query) {
        if (table->is_auction)
            set_duration(values, "watermark", (double)table->delay_ms);
        for (const Column *column = table->columns; column < table->columns + table->count; column++) {
            OWNED char *name = assay_format("%s.%s", table->name, column->name);
            if (column->kind == COLUMN_TIME)
                set_duration(values, name, column->largest);
        }
    }
    assay_json_merge(values, query->params);
    return assay_sql_expand(sql, values, dialect, out, error) ||
           assay_fail_within(error, "%s", query->file.path);
}

bool assay_query_define(const Query *query, const SourceTable *table, json_object *options, Buffer *out,
                        Error *error)
{
    assay_buffer_print(out, "CREATE TABLE ");
    assay_sql_quote(table->name, '`', out);
    assay_buffer_print(out, " (");
    bool ok = assay_query_expand(query, table->definition, DIALECT_FLINK, out, error);
    assay_buffer_print(out, ")");
    assay_sql_options(options, out);
    return ok;
}
