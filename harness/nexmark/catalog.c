/* A query is one file. The files beside it that only define things are shared, and so are the suite's tables.
 */
#include "harness/nexmark/catalog.h"

#include "harness/core/files.h"
#include "harness/nexmark/params.h"
#include "harness/runner/judge.h"
#include "harness/runner/run.h"

#include <string.h>

typedef struct {
    Run *run;
    const char *suite_dir;
    Tables *tables;
    Params params;
    QueryFiles offered;
    const char *shared_dir; /* whose definitions `shared` has */
    Script shared;
} Catalog;

/* Each of the suite's queries, and each of its variants under that name. */
static bool offer(const QueryFiles *files, QueryFiles *offered, Error *error)
{
    for (const QueryFile *file = files->items; file < files->items + files->count; file++) {
        const Query *query = assay_query_new(file, error);
        if (!query)
            return false;
        assay_query_files_add(offered, *file);
        json_object_object_foreach (query->variants, name, params) {
            (void)params;
            assay_query_files_add(offered,
                                  (QueryFile){name, file->path, file->dir, file->text, file->is_users});
        }
    }
    return true;
}

/* A file that cannot be read is reported if it is chosen, and otherwise has nothing to do with the run. */
static void read_shared(Catalog *catalog, const QueryFile *of)
{
    if (catalog->shared_dir && strcmp(catalog->shared_dir, of->dir) == 0)
        return;
    catalog->shared_dir = of->dir;
    catalog->shared = (Script){0};
    OWNED_STRINGS names = {0};
    Error ignored;
    for (size_t i = 0; i < catalog->tables->suite.count; i++)
        assay_script_add(&catalog->shared, catalog->tables->suite.items[i]);
    if (of->is_users)
        assay_dir_list(of->dir, QUERY_ENDING, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = assay_format("%s/%s", of->dir, names.items[i]);
        QueryFiles files = {0};
        Script script = {0};
        if (!assay_dir_exists(path) && assay_query_files_read(&files, path, true, &ignored) &&
            assay_script_read(&script, files.items, &ignored) && !script.query)
            for (size_t s = 0; s < script.count; s++)
                assay_script_add(&catalog->shared, script.items[s]);
    }
}

/* Leaves in `needed` the query with its views, functions and settings. With `binds`, the query gets its
 * tables. */
static bool resolve(Catalog *catalog, Query *query, const Script *own, Script *needed, bool binds,
                    Error *error)
{
    Script all = {0};
    for (size_t i = 0; i < catalog->shared.count + own->count; i++)
        assay_script_add(&all, i < catalog->shared.count ? catalog->shared.items[i]
                                                         : own->items[i - catalog->shared.count]);
    OWNED_STRINGS names = {0};
    OWNED_STRINGS versioned = {0};
    assay_sql_tables(own->query, &names, &versioned);
    for (size_t i = 0; i < names.count; i++) {
        const SqlStatement *found = assay_script_find(&all, names.items[i]);
        if (found && found->kind == SQL_VIEW)
            assay_sql_tables(found->text, &names, &versioned);
    }
    *needed = (Script){.query = own->query};
    assay_params_take(&catalog->params, query, own->query, query->params);
    for (const SqlStatement *statement = all.items; statement < all.items + all.count; statement++) {
        if (statement->kind <= SQL_VIEW && !(assay_strings_has(&names, statement->name) &&
                                             statement == assay_script_find(&all, statement->name)))
            continue;
        OWNED_JSON *values = json_object_new_object();
        assay_json_merge(values, query->params);
        if (statement->kind != SQL_TABLE) {
            assay_script_add(needed, *statement);
            assay_params_take(&catalog->params, query, statement->text, query->params);
        } else if (binds) {
            /* A path is not among the query's parameters, which the results show. */
            assay_params_take(&catalog->params, query, statement->text, values);
            if (!assay_tables_bind(catalog->tables, query, statement,
                                   assay_strings_has(&versioned, statement->name), values, error))
                return false;
            assay_params_take(&catalog->params, query, query->tables[query->table_count - 1]->definition,
                              query->params);
        }
    }
    return true;
}

static bool read_lean(Catalog *catalog, Query *query, Error *error)
{
    OWNED char *path = assay_format("%s/lean/%s", query->file.dir, basename(query->file.path));
    QueryFiles files = {0};
    Script own = {0};
    return !assay_file_exists(path) ||
           (assay_query_files_read(&files, path, query->file.is_users, error) &&
            assay_script_read(&own, files.items, error) &&
            (!own.query || resolve(catalog, query, &own, &query->lean, false, error)));
}

static bool has_code(const char *text)
{
    for (const char *end; *(text += strspn(text, " \t\r\n;"));) {
        if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\n");
        else if (strncmp(text, "/*", 2) == 0 && (end = strstr(text + 2, "*/")))
            text = end + 2;
        else
            return true;
    }
    return false;
}

/* NAME.sql goes with NAME.tsx. A folder's lone pair whose names differ takes the folder's name. */
static bool find_pipeline(const Catalog *catalog, Query *query, Error *error)
{
    static const char *const modules[] = {".ts", ".tsx", ".js", ".mjs"};
    const QueryFile *file = &query->file;
    const char *path = file->is_users ? KEEP_FORMAT("%s/%s.tsx", file->dir, file->name)
                                      : KEEP_FORMAT("%s/tsx/%s.tsx", catalog->suite_dir, file->name);
    OWNED_STRINGS queries = {0};
    OWNED_STRINGS pipelines = {0};
    if (file->is_users && !assay_file_exists(path) &&
        assay_dir_list(file->dir, QUERY_ENDING, &queries, error) &&
        assay_dir_list(file->dir, ".tsx", &pipelines, error) && queries.count == 1 && pipelines.count == 1) {
        path = KEEP_FORMAT("%s/%s", file->dir, pipelines.items[0]);
        if (query->base.name == file->name)
            query->base.name = query->base.file_name = basename(assay_keep(assay_path_resolve(file->dir)));
    }
    query->pipeline = assay_file_exists(path) ? path : NULL;
    if (!query->pipeline || !file->is_users)
        return true;
    OWNED char *text = assay_file_read_text(path, error);
    bool ok = text && (has_code(text) || assay_fail(error, "%s: the query is empty", path));
    for (size_t i = 0; ok && i < COUNT_OF(modules); i++)
        ok = assay_dir_claim_inputs(file->dir, modules[i], "the input", error);
    return ok;
}

static void set_origin(const Tables *tables, Query *query)
{
    Origin *origin = &query->origin;
    origin->tables = KEEP_NEW(STREAM_COUNT + query->table_count, SourceTable *);
    FOR_EACH_TABLE (query)
        for (; table->is_auction && origin->count < STREAM_COUNT; origin->count++)
            origin->tables[origin->count] = tables->items[origin->count];
    FOR_EACH_TABLE (query)
        if (!table->is_auction && !table->is_lookup)
            origin->tables[origin->count++] = table;
}

/* Without --queries: the official ones in SQL, those that have a pipeline otherwise, and any with a stored
 * answer. */
static bool is_wanted(const Run *run, const Query *query, bool is_variant)
{
    const NexmarkSettings *settings = (const NexmarkSettings *)run->settings;
    OWNED char *answer = assay_expected_path(run, &query->base);
    if (query->file.is_users ? !is_variant
                             : settings->suite.queries.count > 0 || (answer && assay_file_exists(answer)))
        return true;
    return !is_variant && (settings->api == API_SQL ? !query->is_unofficial : query->pipeline != NULL);
}

static bool add_query(Catalog *catalog, const QueryFile *chosen, Error *error)
{
    Script own = {0};
    Query *query = assay_query_new(chosen, error);
    if (!query || !assay_script_read(&own, chosen, error))
        return false;
    json_object *variant = assay_json_object(query->variants, chosen->name);
    if (variant) {
        assay_json_merge(query->params, variant);
        query->file.name = KEEP_FORMAT("%.*s", (int)(strlen(basename(chosen->path)) - strlen(QUERY_ENDING)),
                                       basename(chosen->path));
    }
    if (own.query && !find_pipeline(catalog, query, error))
        return false;
    if (!own.query || !is_wanted(catalog->run, query, variant))
        return true;
    read_shared(catalog, chosen);
    if (!assay_params_apply(&catalog->params, query, error) ||
        !resolve(catalog, query, &own, &query->script, true, error) || !read_lean(catalog, query, error))
        return false;
    set_origin(catalog->tables, query);
    assay_json_set_bool(query->base.fields, "variant", variant != NULL);
    for (size_t i = 0; chosen->is_users && i < catalog->offered.count; i++)
        if (strcmp(catalog->offered.items[i].name, query->base.name) == 0)
            assay_json_set_bool(query->base.fields, "namesake", true);
    assay_run_add_workload(catalog->run, &query->base);
    return query->origin.count || assay_fail(error,
                                             "%s: the query reads no table that is defined; its file, or one "
                                             "beside it, needs a CREATE TABLE",
                                             chosen->path);
}

bool assay_catalog_load(Run *run, const char *suite_dir, Tables *tables, Error *error)
{
    Catalog catalog = {.run = run, suite_dir, tables, assay_params_open(&run->settings->params)};
    OWNED char *dir = assay_format("%s/sql", suite_dir);

    QueryFiles files = {0}, chosen = {0};
    bool ok = assay_tables_open(tables, error) && assay_query_files_read(&files, dir, false, error) &&
              offer(&files, &catalog.offered, error) &&
              assay_query_files_choose(&catalog.offered, &run->settings->queries, &chosen, error);
    for (size_t i = 0; ok && i < chosen.count; i++)
        ok = add_query(&catalog, &chosen.items[i], error);
    return ok &&
           (run->workload_count ||
            assay_fail(error, "--queries: these files only define things; none has a query")) &&
           assay_params_check_used(&catalog.params, error);
}
