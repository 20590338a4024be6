/* Reads template files and their directives. */
#include "harness/spatial/query/template.h"

#include "common/suggest.h"
#include "harness/core/files.h"
#include "harness/spatial/query/lexer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define SUFFIX ".sql"

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_param(Template *template, char *rest, Error *error)
{
    const char *name = trim(strsep(&rest, "="));
    if (!rest || !*name || assay_sql_name_length(name) != strlen(name))
        return assay_fail(error, "expected \"@param NAME = VALUE\"");
    assay_strings_add(&template->parameters, "%s", name);
    assay_strings_add(&template->defaults, "%s", trim(rest));
    return true;
}

static bool read_scale(Template *template, char *rest, Error *error)
{
    const char *column = trim(strsep(&rest, "="));
    char *end = NULL;
    double scale = rest ? strtod(trim(rest), &end) : NAN;
    if (!*column || !end || *end || !isfinite(scale) || scale <= 0)
        return assay_fail(error, "expected \"@scale COLUMN = NUMBER\", with a number above zero");
    size_t index = template->scaled_columns.count;
    assay_strings_add(&template->scaled_columns, "%s", column);
    template->scales =
        assay_grow(template->scales, &template->scales_capacity, index + 1, sizeof(ColumnScale));
    template->scales[index] = (ColumnScale){template->scaled_columns.items[index], scale};
    return true;
}

static bool read_requires(Template *template, char *rest, Error *error)
{
    const char *name = trim(rest);
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        if (strcmp(name, assay_extension_name(extension)) == 0) {
            template->needs[extension] = true;
            return true;
        }
    }
    return assay_fail(error, "@requires takes postgis, timescaledb or pg_ecef, not \"%s\"", name);
}

static const struct {
    const char *name;
    bool (*read)(Template *template, char *rest, Error *error);
} DIRECTIVES[] = {{"param", read_param}, {"scale", read_scale}, {"requires", read_requires}};

static bool read_line(Template *template, char *line, Error *error)
{
    line = trim(line);
    char *comment = strncmp(line, "--", 2) == 0 ? trim(line + 2) : line;
    if (comment == line || *comment != '@')
        return true;
    char *rest = comment + strcspn(comment, " \t");
    if (*rest)
        *rest++ = '\0';
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        if (strcmp(comment + 1, DIRECTIVES[i].name) == 0)
            return DIRECTIVES[i].read(template, rest, error);
    return assay_fail(error, "unknown directive %s; expected @param, @scale or @requires", comment);
}

static char *name_of(const char *path)
{
    const char *file = basename(path);
    return assay_format("%.*s", (int)(strlen(file) - strlen(SUFFIX)), file);
}

bool assay_template_parse(Template *template, const char *path, const char *text, Error *error)
{
    text += assay_text_mark_length(text);
    *template = (Template){.name = name_of(path), .path = assay_copy(path), .sql = assay_copy(text)};
    OWNED char *lines = assay_copy(text);
    char *rest = lines;
    for (int number = 1; rest; number++)
        if (!read_line(template, strsep(&rest, "\n"), error))
            return assay_fail_within(error, "%s:%d", path, number);
    Token token = assay_sql_token(text);
    while (*token.start == ';')
        token = assay_sql_token_after(token);
    return token.length > 0 || assay_fail(error, "%s: the query is empty", path);
}

char *assay_template_digest(const Template *template)
{
    uint64_t digest = 0;
    for (Token token = assay_sql_token(template->sql); token.length; token = assay_sql_token_after(token))
        digest = XXH64(token.start, token.length, digest);
    return assay_format("%016llx", (unsigned long long)digest);
}

void assay_template_free(Template *template)
{
    free(template->name);
    free(template->path);
    free(template->sql);
    assay_strings_free(&template->parameters);
    assay_strings_free(&template->defaults);
    assay_strings_free(&template->scaled_columns);
    free(template->scales);
}

static bool check_offered(const char *name, const Strings *offered, Error *error)
{
    Suggestion nearest = {.typed = name};
    OWNED_BUFFER all = {0};
    for (size_t i = 0; i < offered->count; i++) {
        if (strcmp(offered->items[i], name) == 0)
            return true;
        common_suggest_offer(&nearest, offered->items[i]);
        assay_buffer_print(&all, "%s%s", i ? ", " : "", offered->items[i]);
    }
    if (nearest.best)
        return assay_fail(error, "--queries: unknown query \"%s\"; did you mean %s?", name, nearest.best);
    return assay_fail(error, "--queries: unknown query \"%s\"; the queries are %s", name, all.bytes);
}

static bool is_selected(const char *name, const TextList *names)
{
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return names->count == 0;
}

bool assay_templates_load(Templates *templates, const char *dir, const TextList *names, Error *error)
{
    OWNED_STRINGS offered = {0};
    if (!assay_dir_list(dir, SUFFIX, &offered, error))
        return false;
    if (offered.count == 0)
        return assay_fail(error, "%s has no " SUFFIX " files", dir);
    for (size_t i = 0; i < offered.count; i++)
        *strrchr(offered.items[i], '.') = '\0';
    for (int i = 0; i < names->count; i++)
        if (!check_offered(names->items[i], &offered, error))
            return false;

    templates->items = assay_alloc(offered.count, sizeof(Template));
    for (size_t i = 0; i < offered.count; i++) {
        if (!is_selected(offered.items[i], names))
            continue;
        OWNED char *path = assay_format("%s/%s" SUFFIX, dir, offered.items[i]);
        OWNED char *text = assay_file_read_text(path, error);
        if (!text || !assay_template_parse(&templates->items[templates->count++], path, text, error))
            return false;
    }
    return true;
}

void assay_templates_free(Templates *templates)
{
    for (size_t i = 0; i < templates->count; i++)
        assay_template_free(&templates->items[i]);
    free(templates->items);
    *templates = (Templates){0};
}
