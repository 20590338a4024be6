/* In a command a value stays one argument, and in SQL it stays a literal or a quoted name. */
#include "harness/nexmark/engines/adapter_job.h"

#include "common/count.h"
#include "common/duration.h"
#include "harness/core/files.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_COLUMN "{column} {type}"

static void set_count(json_object *values, const char *name, int64_t count)
{
    OWNED char *text = assay_format("%" PRId64, count);
    assay_json_set_text(values, name, text);
}

static void set_json(json_object *values, const char *name, json_object *value)
{
    assay_json_set_text(
        values, name,
        json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

/* With durations in milliseconds, so that an adapter need parse nothing but JSON. */
static json_object *params_of(const Query *query)
{
    json_object *params = json_object_new_object();
    json_object_object_foreach (query->params, name, value) {
        const char *text = json_object_get_string(value);
        int64_t number;
        bool numeric = common_duration_parse(text, &number) || common_count_parse(text, &number);
        json_object_object_add(params, name,
                               numeric ? json_object_new_int64(number) : json_object_new_string(text));
    }
    return params;
}

static const char *place_of(const SourceTable *table)
{
    return table->topic ? table->topic : table->path;
}

static void set_job(json_object *values, const Engine *engine, const Job *job)
{
    const Query *query = job->query;
    const Cluster *cluster = engine->bench->input.cluster;
    assay_json_set_text(values, "mode",
                        job->kind == JOB_VERIFIED ? "verify"
                        : job->kind == JOB_LIVE   ? "live"
                                                  : "time");
    assay_json_set_text(values, "query",
                        query->file.name == query->base.name || assay_json_flag(query->base.fields, "variant")
                            ? query->file.name
                            : query->base.name);
    set_json(values, "params", params_of(query));
    json_object *tables = json_object_new_object();
    FOR_EACH_TABLE (query)
        assay_json_set_text(tables, table->name, place_of(table));
    set_json(values, "tables", tables);
    for (size_t i = 0; i < query->origin.count && query->origin.tables[i]->is_auction; i++)
        assay_json_set_text(values, query->origin.tables[i]->name, place_of(query->origin.tables[i]));
    set_count(values, "events", assay_query_events(query));
    set_count(values, "watermark_ms", query->origin.tables[0]->delay_ms);
    assay_json_set_text(values, "kafka", cluster ? cluster->address : NULL);
    assay_json_set_text(values, "output",
                        job->kind == JOB_LIVE ? job->results
                        : job->writes         ? engine->output
                                              : NULL);
}

json_object *assay_adapter_values(const Engine *engine, const Description *file, const Job *job)
{
    json_object *values = json_object_new_object();
    OWNED char *work = assay_format("%s/work", engine->dir);
    OWNED char *metrics = assay_format("%s/metrics.json", engine->dir);
    assay_json_set_text(values, "dir", file->dir);
    assay_json_set_text(values, "work", work);
    assay_json_set_text(values, "metrics", metrics);
    assay_json_set_text(values, "kafka_config", engine->settings->kafka_config);
    set_count(values, "threads", engine->settings->threads);
    if (job)
        set_job(values, engine, job);
    return values;
}

/* A user's query is never taken for the suite's of the same name. */
char *assay_adapter_own_text(const Description *file, const Query *query)
{
    OWNED char *path = query->file.is_users ? assay_format("%s/%s/%s" QUERY_ENDING, query->file.dir,
                                                           file->name, query->file.name)
                                            : assay_format("%s/%s" QUERY_ENDING, file->dir, query->file.name);
    return assay_file_exists(path) ? assay_copy(path) : NULL;
}

static void set_quoted(json_object *values, const char *name, const char *text, char quote)
{
    OWNED_BUFFER quoted = {0};
    assay_sql_quote(text, quote, &quoted);
    assay_json_set_text(values, name, quoted.bytes);
}

/* "types" goes by a type's first word. Flink's STRING is standard SQL's VARCHAR. */
static const char *type_for(const Description *file, const Column *column)
{
    Token word = assay_sql_token(column->type);
    json_object_object_foreach (file->types, name, type)
        if (assay_sql_is_keyword(word, name))
            return json_object_get_string(type);
    return assay_sql_is_keyword(word, "STRING") ? "VARCHAR" : column->type;
}

static void end_statement(Buffer *out)
{
    while (out->length && strchr(" \n;", out->bytes[out->length - 1]))
        out->length--;
    assay_buffer_print(out, ";\n");
}

static void add_table(const Description *file, const SourceTable *table, json_object *values, Buffer *out)
{
    OWNED_BUFFER columns = {0};
    for (const Column *column = table->columns; column < table->columns + table->count; column++) {
        set_quoted(values, "column", column->name, '"');
        set_quoted(values, "key", column->name, '\'');
        assay_json_set_text(values, "type", type_for(file, column));
        assay_buffer_print(&columns, "%s", columns.length ? ", " : "");
        assay_template_expand(file->column ? file->column : DEFAULT_COLUMN, values, &columns);
    }
    assay_json_set_text(values, "columns", columns.bytes);
    set_quoted(values, "table", table->name, '"');
    set_quoted(values, "path", place_of(table), '\'');
    assay_template_expand(file->table, values, out);
    assay_buffer_print(out, "\n");
}

/* The last statement of an engine's own text is the query, and those before it come after the tables. */
static bool add_text(const Description *file, const Query *query, Buffer *tables, Buffer *sql, Error *error)
{
    OWNED char *path = assay_adapter_own_text(file, query);
    OWNED char *text = path ? assay_file_read_text(path, error) : assay_copy(query->script.query);
    bool ok = text != NULL;
    for (const SqlStatement *view = query->script.items;
         !path && view < query->script.items + query->script.count; view++) {
        if (view->kind == SQL_VIEW) {
            ok = ok && assay_query_expand(query, view->text, DIALECT_STANDARD, tables, error);
            end_statement(tables);
        }
    }
    const char *start = text, *end = text, *next = text;
    for (Token token = assay_sql_token(ok ? text : ""); token.length; token = assay_sql_token_after(token)) {
        next = *token.start == ';' ? token.start + 1 : next;
        start = *token.start == ';' ? start : next;
        end = *token.start == ';' ? end : token.start + token.length;
    }
    OWNED char *before = ok ? assay_format("%.*s\n", (int)(start - text), text) : NULL;
    OWNED char *last = ok ? assay_format("%.*s", (int)(end - start), start) : NULL;
    return ok && assay_query_expand(query, before, DIALECT_STANDARD, tables, error) &&
           assay_query_expand(query, last, DIALECT_STANDARD, sql, error);
}

bool assay_adapter_sql(const Engine *engine, const Description *file, const Job *job, Buffer *setup,
                       Buffer *timed, Error *error)
{
    static const char *const numbers[] = {"threads", "events", "watermark_ms"};
    OWNED_JSON *plain = assay_adapter_values(engine, file, job);
    OWNED_JSON *values = json_object_new_object();
    json_object_object_foreach (plain, name, value)
        set_quoted(values, name, value ? json_object_get_string(value) : "", '\'');
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assay_json_set_text(values, numbers[i], assay_json_text(plain, numbers[i]));
    OWNED_BUFFER tables = {0};
    OWNED_BUFFER sql = {0};
    FOR_EACH_TABLE (job->query)
        add_table(file, table, values, &tables);
    if (!add_text(file, job->query, &tables, &sql, error))
        return false;
    assay_json_set_text(values, "tables", tables.bytes);
    assay_json_set_text(values, "sql", sql.bytes);
    assay_template_expand(file->setup ? file->setup : "{tables}", values, setup);
    assay_buffer_print(setup, "\n");
    assay_template_expand(job->writes ? file->query : "", values, timed);
    assay_buffer_print(timed, "\n");
    if (file->digest_query && (!job->writes || job->kind == JOB_VERIFIED))
        assay_template_expand(file->digest_query, values, timed);
    assay_buffer_print(timed, "\n");
    return true;
}
