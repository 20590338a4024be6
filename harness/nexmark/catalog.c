/* The suite's queries: finding their files, choosing among them, and setting their parameters. */
#include "common/count.h"
#include "common/duration.h"
#include "common/suggest.h"
#include "harness/core/files.h"
#include "harness/core/resources.h"
#include "harness/nexmark/query.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool assay_catalog_load(Catalog *catalog, Error *error)
{
    *catalog =
        (Catalog){.dir = assay_resource_require("suites/nexmark", "the installation is incomplete", error)};
    if (!catalog->dir)
        return false;
    OWNED char *dir = assay_format("%s/flink", catalog->dir);
    OWNED_STRINGS files = {0};
    bool ok = assay_dir_list(dir, ".sql", &files, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        OWNED char *sql = assay_format("%s/%s", dir, files.items[i]);
        *strrchr(files.items[i], '.') = '\0';
        OWNED char *pipeline = assay_format("%s/tsx/%s.tsx", catalog->dir, files.items[i]);
        ok = assay_query_read(catalog, &(QueryFiles){files.items[i], sql, pipeline, false}, error);
    }
    return ok;
}

static void free_queries(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        assay_query_free(&catalog->queries[i]);
    free(catalog->queries);
}

void assay_catalog_free(Catalog *catalog)
{
    free_queries(catalog);
    free(catalog->dir);
    *catalog = (Catalog){0};
}

static Query *find_query(const Catalog *catalog, const char *name, Error *error)
{
    Suggestion nearest = {.typed = name};
    OWNED_BUFFER names = {0};
    for (Query *query = catalog->queries; query < catalog->queries + catalog->count; query++) {
        if (strcasecmp(query->name, name) == 0)
            return query;
        common_suggest_offer(&nearest, query->name);
        assay_buffer_print(&names, "%s%s", names.length ? ", " : "", query->name);
    }
    OWNED char *hint = nearest.best ? assay_format("did you mean %s? ", nearest.best) : assay_copy("");
    assay_error_set(error, "unknown query \"%s\"; %s(there are %s)", name, hint, names.bytes);
    return NULL;
}

static bool add_users_query(Catalog *catalog, const QueryFiles *files, Strings *names, Error *error)
{
    if (!assay_file_exists(files->pipeline))
        return assay_fail(error, "%s has no pipeline: there is no %s", files->sql, files->pipeline);
    if (find_query(catalog, files->name, &(Error){""}))
        return assay_fail(error, "%s: there is already a query named %s; choose another name", files->sql,
                          files->name);
    assay_strings_add(names, "%s", files->name);
    return assay_query_read(catalog, files, error);
}

/* Each NAME.sql goes with NAME.tsx. A lone pair whose names differ takes the folder's name. */
static bool add_folder(Catalog *catalog, const char *dir, Strings *names, Error *error)
{
    OWNED_STRINGS queries = {0};
    OWNED_STRINGS pipelines = {0};
    if (!assay_dir_list(dir, ".sql", &queries, error) || !assay_dir_list(dir, ".tsx", &pipelines, error))
        return assay_fail_within(error, "--queries");
    OWNED char *real = realpath(dir, NULL);
    bool ok = queries.count || assay_fail(error, "--queries: the folder %s has no .sql file", dir);
    for (size_t i = 0; ok && i < queries.count; i++) {
        char *name = queries.items[i];
        OWNED char *sql = assay_format("%s/%s", dir, name);
        *strrchr(name, '.') = '\0';
        OWNED char *namesake = assay_format("%s/%s.tsx", dir, name);
        bool lone = real && queries.count == 1 && pipelines.count == 1 && !assay_file_exists(namesake);
        OWNED char *pipeline = lone ? assay_format("%s/%s", dir, pipelines.items[0]) : assay_copy(namesake);
        ok = add_users_query(catalog, &(QueryFiles){lone ? basename(real) : name, sql, pipeline, true}, names,
                             error);
    }
    return ok;
}

static bool expand_folders(Catalog *catalog, const TextList *given, Strings *names, Error *error)
{
    for (int i = 0; i < given->count; i++) {
        const char *item = given->items[i];
        if (find_query(catalog, item, &(Error){""}) || !(strchr(item, '/') || assay_file_exists(item)))
            assay_strings_add(names, "%s", item);
        else if (!add_folder(catalog, item, names, error))
            return false;
    }
    return true;
}

static bool runs_by_default(const Query *query, const char *expected)
{
    OWNED char *answer = expected ? assay_format("%s/%s.jsonl", expected, query->name) : NULL;
    return !query->is_variant || (answer && assay_file_exists(answer));
}

bool assay_catalog_select(Catalog *catalog, const TextList *given, const char *expected, Error *error)
{
    OWNED_STRINGS names = {0};
    if (!expand_folders(catalog, given, &names, error))
        return false;
    size_t wanted = names.count ? names.count : catalog->count, count = 0;
    OWNED Query **picks = assay_alloc(wanted, sizeof *picks);
    for (size_t i = 0; i < wanted; i++) {
        picks[i] = names.count ? find_query(catalog, names.items[i], error) : &catalog->queries[i];
        if (!picks[i])
            return false;
    }
    Query *chosen = assay_alloc(wanted, sizeof *chosen);
    for (size_t i = 0; i < wanted; i++) {
        if (picks[i]->name && (names.count || runs_by_default(picks[i], expected))) {
            chosen[count++] = *picks[i];
            *picks[i] = (Query){0};
        }
    }
    free_queries(catalog);
    *catalog = (Catalog){catalog->dir, chosen, count, wanted};
    return true;
}

/* A value must be of its default's kind. It is stored in a spelling that every engine reads. */
static bool set_param(Query *query, const char *name, const char *value, Error *error)
{
    const char *preset = assay_json_text(query->params, name);
    OWNED char *plain = NULL;
    int64_t number;
    if (common_duration_parse(preset, &number)) {
        if (!common_duration_parse(value, &number) || number <= 0)
            return assay_fail(error, "--param %s takes a positive duration such as %s, not \"%s\"", name,
                              preset, value);
        plain = number % 1000 ? assay_format("%" PRId64 "ms", number)
                              : assay_format("%" PRId64 "s", number / 1000);
    } else if (common_count_parse(preset, &number)) {
        if (!common_count_parse(value, &number))
            return assay_fail(error, "--param %s takes a whole number such as %s, not \"%s\"", name, preset,
                              value);
        plain = assay_format("%" PRId64, number);
    }
    assay_json_set_text(query->params, name, plain ? plain : value);
    query->is_tuned = true;
    /* Windows that the user has chosen are not shortened for a live run. */
    if (assay_json_text(query->live_params, name)) {
        json_object_put(query->live_params);
        query->live_params = json_object_new_object();
    }
    return true;
}

static bool apply_param(Catalog *catalog, const Pair *param, Error *error)
{
    const char *dot = strchr(param->name, '.'), *name = dot ? dot + 1 : param->name;
    OWNED char *scope = dot ? assay_format("%.*s", (int)(dot - param->name), param->name) : NULL;
    Suggestion nearest = {.typed = name};
    bool used = false;
    for (Query *query = catalog->queries; query < catalog->queries + catalog->count; query++) {
        if (scope && strcasecmp(scope, query->name) != 0)
            continue;
        json_object_object_foreach (query->params, known, value) {
            (void)value;
            common_suggest_offer(&nearest, known);
        }
        if (!assay_json_text(query->params, name))
            continue;
        if (!set_param(query, name, param->value, error))
            return false;
        used = true;
    }
    if (!used && nearest.best)
        return assay_fail(error, "--param: no chosen query has \"%s\"; did you mean %s?", param->name,
                          nearest.best);
    return used || assay_fail(error, "--param: no chosen query has \"%s\"", param->name);
}

bool assay_catalog_set_params(Catalog *catalog, const PairList *params, Error *error)
{
    /* Those that name their query come second, and so win. */
    for (int scoped = 0; scoped <= 1; scoped++)
        for (int i = 0; i < params->count; i++)
            if ((strchr(params->items[i].name, '.') != NULL) == scoped &&
                !apply_param(catalog, &params->items[i], error))
                return false;
    return true;
}
