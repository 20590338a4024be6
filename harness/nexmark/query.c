/* Reads one query's file: the SQL, and the directives in its comments. */
#include "harness/nexmark/query.h"

#include "common/duration.h"
#include "harness/core/files.h"
#include "harness/nexmark/live/triggers.h"
#include "harness/nexmark/properties.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIRECTIVE "-- @"

typedef struct {
    Query *query;
    json_object *variants; /* name to parameters */
} Reading;

static bool read_assignments(char *words, json_object *into, Error *error)
{
    for (char *word; (word = strsep(&words, " "));)
        if (*word && !assay_properties_assign(word, into, error))
            return false;
    return true;
}

static bool read_streams(Reading *reading, char *words, Error *error)
{
    for (char *word; (word = strsep(&words, " "));) {
        Stream stream = assay_stream_named(word);
        if (stream == STREAM_COUNT)
            return assay_fail(error, "there is no stream \"%s\"; they are person, auction and bid", word);
        reading->query->reads[stream] = true;
    }
    return true;
}

static bool read_param(Reading *reading, char *words, Error *error)
{
    return assay_properties_assign(words, reading->query->params, error);
}

static bool read_setting(Reading *reading, char *words, Error *error)
{
    return assay_properties_assign(words, reading->query->settings, error);
}

static bool read_clock(Reading *reading, char *words, Error *error)
{
    static const char *const required[] = {"size", "start", "end", "key", "count"};
    json_object *clock = reading->query->clock;
    if (!read_assignments(words, clock, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!assay_json_text(clock, required[i]))
            return assay_fail(error, "@clock needs %s=", required[i]);
    return assay_query_clock_ms(reading->query) > 0 ||
           assay_fail(error, "size= must name an earlier @param that is a duration");
}

static bool read_variant(Reading *reading, char *words, Error *error)
{
    const char *name = strsep(&words, " ");
    return read_assignments(words, assay_json_child(reading->variants, name), error);
}

static bool read_trigger(Reading *reading, char *words, Error *error)
{
    Query *query = reading->query;
    assay_json_set_text(query->trigger, "kind", strsep(&words, " "));
    return read_assignments(words, query->trigger, error) &&
           assay_trigger_check(query->trigger, query->params, error);
}

static bool read_live(Reading *reading, char *words, Error *error)
{
    return read_assignments(words, reading->query->live_params, error);
}

static const struct {
    const char *name;
    bool (*read)(Reading *reading, char *words, Error *error);
} directives[] = {
    {"streams", read_streams}, {"param", read_param},     {"set", read_setting}, {"clock", read_clock},
    {"variant", read_variant}, {"trigger", read_trigger}, {"live", read_live},
};

static bool read_directive(Reading *reading, const char *line, Error *error)
{
    size_t length = strcspn(line, " \t\r");
    OWNED char *words = assay_copy(line + length + strspn(line + length, " \t"));
    for (char *end = words + strlen(words); end > words && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (strlen(directives[i].name) == length && strncmp(directives[i].name, line, length) == 0)
            return directives[i].read(reading, words, error);
    return assay_fail(error, "unknown directive @%.*s", (int)length, line);
}

/* Whether it has only blanks, semicolons and comments. `remark` starts a comment that ends with its line. */
static bool is_empty(const char *text, const char *remark)
{
    for (const char *end; *(text += strspn(text, " \t\r\n;"));) {
        if (strncmp(text, remark, strlen(remark)) == 0)
            text += strcspn(text, "\n");
        else if (strncmp(text, "/*", 2) == 0 && (end = strstr(text + 2, "*/")))
            text = end + 2;
        else
            return false;
    }
    return true;
}

static char *read_source(const char *path, const char *remark, Error *error)
{
    OWNED char *text = assay_file_read_text(path, error);
    bool ok = text && (!is_empty(text, remark) || assay_fail(error, "%s: the query is empty", path));
    return ok ? assay_copy(text) : NULL;
}

/* Adds the file's query to the catalog under `name`. */
static bool read_file(Catalog *catalog, const QueryFiles *files, const char *name, json_object *variants,
                      Error *error)
{
    const char *path = files->sql;
    OWNED char *text = read_source(path, "--", error);
    OWNED char *pipeline = text && files->is_users ? read_source(files->pipeline, "//", error) : NULL;
    if (!text || (files->is_users && !pipeline))
        return false;
    catalog->queries = assay_grow(catalog->queries, &catalog->capacity, catalog->count + 1, sizeof(Query));
    Query *query = &catalog->queries[catalog->count++];
    *query = (Query){
        .name = assay_copy(name),
        .file = assay_copy(files->name),
        .pipeline = assay_copy(files->pipeline),
        .is_users = files->is_users,
        .sql = assay_copy(text),
        .params = json_object_new_object(),
        .settings = json_object_new_object(),
        .clock = json_object_new_object(),
        .trigger = json_object_new_object(),
        .live_params = json_object_new_object(),
    };
    Reading reading = {query, variants};
    char *rest = text;
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (strncmp(line, DIRECTIVE, strlen(DIRECTIVE)) == 0 &&
            !read_directive(&reading, line + strlen(DIRECTIVE), error))
            return assay_fail_within(error, "%s:%d", path, number);
    }
    return memchr(query->reads, true, sizeof query->reads) ||
           assay_fail(error, "%s: add a line such as \"" DIRECTIVE "streams bid\"", path);
}

bool assay_query_read(Catalog *catalog, const QueryFiles *files, Error *error)
{
    OWNED_JSON *variants = json_object_new_object();
    OWNED_JSON *repeated = json_object_new_object();
    if (!read_file(catalog, files, files->name, variants, error))
        return false;
    json_object_object_foreach (variants, variant, params) {
        if (!read_file(catalog, files, variant, repeated, error))
            return false;
        Query *query = &catalog->queries[catalog->count - 1];
        query->is_variant = true;
        assay_json_merge(query->params, params);
    }
    return true;
}

bool assay_query_is_custom(const Query *query)
{
    return query->is_users || query->is_tuned;
}

bool assay_query_uses_clock(const Query *query)
{
    return json_object_object_length(query->clock) > 0;
}

int64_t assay_query_clock_ms(const Query *query)
{
    const char *param = assay_json_text(query->clock, "size");
    const char *size = param ? assay_json_text(query->params, param) : NULL;
    int64_t size_ms;
    return size && common_duration_parse(size, &size_ms) ? size_ms : 0;
}

void assay_query_free(Query *query)
{
    free(query->name);
    free(query->file);
    free(query->pipeline);
    free(query->sql);
    json_object_put(query->params);
    json_object_put(query->settings);
    json_object_put(query->clock);
    json_object_put(query->trigger);
    json_object_put(query->live_params);
    *query = (Query){0};
}
