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
        *strrchr(files.items[i], '.') = '\0';
        ok = assay_query_read(catalog, files.items[i], error);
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

static bool runs_by_default(const Query *query, const char *expected)
{
    OWNED char *answer = expected ? assay_format("%s/%s.jsonl", expected, query->name) : NULL;
    return !query->is_variant || (answer && assay_file_exists(answer));
}

bool assay_catalog_select(Catalog *catalog, const TextList *names, const char *expected, Error *error)
{
    size_t wanted = names->count ? (size_t)names->count : catalog->count, count = 0;
    OWNED Query **picks = assay_alloc(wanted, sizeof *picks);
    for (size_t i = 0; i < wanted; i++) {
        picks[i] = names->count ? find_query(catalog, names->items[i], error) : &catalog->queries[i];
        if (!picks[i])
            return false;
    }
    Query *chosen = assay_alloc(wanted, sizeof *chosen);
    for (size_t i = 0; i < wanted; i++) {
        if (picks[i]->name && (names->count || runs_by_default(picks[i], expected))) {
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
