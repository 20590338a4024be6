/* Both suites find their queries in the same way. */
#include "harness/runner/query_files.h"

#include "common/suggest.h"
#include "harness/core/files.h"
#include "harness/core/sql_tokens.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>
#include <strings.h>

void assay_query_files_add(QueryFiles *files, QueryFile file)
{
    files->items = assay_keep_growing(files->items, &files->capacity, files->count + 1, sizeof file);
    files->items[files->count++] = file;
}

static bool read_file(QueryFiles *files, const char *path, bool is_users, Error *error)
{
    const char *text = assay_keep(assay_file_read_text(path, error));
    if (!text)
        return false;
    char *name = basename(KEEP_FORMAT("%s", path)), *ending = strrchr(name, '.');
    if (ending && ending > name)
        *ending = '\0';
    assay_query_files_add(
        files, (QueryFile){name, KEEP_FORMAT("%s", path), dirname(KEEP_FORMAT("%s", path)), text, is_users});
    return true;
}

bool assay_query_files_read(QueryFiles *files, const char *path, bool is_users, Error *error)
{
    if (!assay_dir_exists(path))
        return read_file(files, path, is_users, error);
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(path, QUERY_ENDING, &names, error) &&
              (names.count || assay_fail(error, "%s has no " QUERY_ENDING " files", path));
    for (size_t i = 0; ok && i < names.count; i++) {
        OWNED char *file =
            assay_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", names.items[i]);
        ok = read_file(files, file, is_users, error);
    }
    return ok;
}

static bool choose(const QueryFiles *offered, const char *item, QueryFiles *chosen, Error *error)
{
    Suggestion nearest = {.typed = item};
    OWNED_BUFFER names = {0};
    for (size_t i = 0; i < offered->count; i++) {
        if (strcasecmp(offered->items[i].name, item) == 0) {
            assay_query_files_add(chosen, offered->items[i]);
            return true;
        }
        common_suggest_offer(&nearest, offered->items[i].name);
        assay_buffer_print(&names, "%s%s", i ? ", " : "", offered->items[i].name);
    }
    if (strpbrk(item, "./") || assay_file_exists(item))
        return assay_query_files_read(chosen, item, true, error);
    OWNED char *hint = nearest.best ? assay_format("did you mean %s? ", nearest.best) : assay_copy("");
    return assay_fail(error, "--queries: unknown query \"%s\"; %s(there are %s)", item, hint, names.bytes);
}

bool assay_query_files_choose(const QueryFiles *offered, const TextList *items, QueryFiles *chosen,
                              Error *error)
{
    QueryFiles named = items->count ? (QueryFiles){0} : *offered;
    for (int i = 0; i < items->count; i++)
        if (!choose(offered, items->items[i], &named, error))
            return false;
    for (size_t i = 0; i < named.count; i++) {
        const QueryFile *file = &named.items[i], *earlier = NULL;
        for (size_t e = 0; e < chosen->count; e++)
            earlier = strcmp(chosen->items[e].name, file->name) == 0 ? &chosen->items[e] : earlier;
        if (!earlier)
            assay_query_files_add(chosen, *file);
        else if (!assay_file_is_same(earlier->path, file->path))
            return assay_fail(error, "%s: there is already a query named %s; choose another name", file->path,
                              file->name);
    }
    return true;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_line(char *line, const Directive *directives, void *context, Error *error)
{
    char *words = strncmp(line, "--", 2) == 0 ? trim(line + 2) : NULL;
    if (!words || *words++ != '@')
        return true;
    const char *name = strsep(&words, " \t");
    OWNED_BUFFER known = {0};
    for (const Directive *directive = directives; directive->name; directive++) {
        if (strcmp(directive->name, name) == 0)
            return directive->read(context, words ? trim(words) : (char[]){""}, error);
        assay_buffer_print(&known, "%s@%s",
                           !known.length       ? ""
                           : directive[1].name ? ", "
                                               : " or ",
                           directive->name);
    }
    return assay_fail(error, "unknown directive @%s; expected %s", name, known.bytes);
}

bool assay_directives_read(const QueryFile *file, const Directive *directives, void *context, Error *error)
{
    OWNED char *lines = assay_copy(file->text);
    char *rest = lines;
    for (int number = 1; rest; number++)
        if (!read_line(trim(strsep(&rest, "\n")), directives, context, error))
            return assay_fail_within(error, "%s:%d", file->path, number);
    Token token = assay_sql_token(file->text);
    while (*token.start == ';')
        token = assay_sql_token_after(token);
    return token.length || assay_fail(error, "%s: the query is empty", file->path);
}
