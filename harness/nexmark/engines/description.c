/* Reads and checks an engine's YAML file, and fills in the placeholders of its commands. */
#include "harness/nexmark/engines/description.h"

#include "common/duration.h"
#include "common/suggest.h"
#include "harness/core/paths.h"
#include "harness/core/yaml.h"

#include <string.h>

#define DESCRIPTION_FORMAT "1"
#define BLANKS " \t\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

typedef enum {
    KEY_TEXT,
    KEY_WORDS,
    KEY_COMMAND,
    KEY_FLAG,
    KEY_DURATION,
    KEY_TEMPLATE,
    KEY_PAIRS,
    KEY_MAP,
} KeyKind;

typedef struct Key {
    const char *name;
    KeyKind kind;
    size_t offset;
    const char *choices[3];
    const struct Key *members; /* of a map */
} Key;

#define KEY(field, KIND) .name = #field, .kind = KEY_##KIND, .offset = offsetof(Description, field)

static const Key sql_keys[] = {
    {KEY(setup, TEMPLATE)},
    {KEY(table, TEMPLATE)},
    {KEY(column, TEMPLATE)},
    {KEY(types, PAIRS)},
    {KEY(query, TEMPLATE)},
    {.name = "digest", .kind = KEY_TEMPLATE, .offset = offsetof(Description, digest_query)},
    {0},
};

static const Key keys[] = {
    {KEY(format, TEXT), .choices = {DESCRIPTION_FORMAT}},
    {KEY(name, TEXT)},
    {KEY(kind, TEXT), .choices = {"streaming", "batch"}},
    {KEY(sources, WORDS), .choices = {"files", "kafka"}},
    {KEY(queries, WORDS)},
    {KEY(version, COMMAND)},
    {KEY(start, COMMAND)},
    {KEY(started, TEXT)},
    {KEY(run, COMMAND)},
    {KEY(live, COMMAND)},
    {KEY(stop, COMMAND)},
    {KEY(ready, TEXT)},
    {KEY(done, TEXT)},
    {KEY(digest, FLAG), .choices = {"true", "false"}},
    {.name = "timeout", .kind = KEY_DURATION, .offset = offsetof(Description, timeout_ms)},
    {.name = "sql", .kind = KEY_MAP, .members = sql_keys},
    {0},
};

static const char *const placeholders[] = {
    "dir", "work",   "threads", "mode",    "query",  "params",       "person",       "auction",
    "bid", "events", "output",  "metrics", "kafka",  "kafka_config", "watermark_ms", "tables",
    "sql", "table",  "path",    "columns", "column", "key",          "type"};

static bool fail_unknown(const char *what, const Suggestion *nearest, Error *error)
{
    if (nearest->best)
        return assay_fail(error, "unknown %s \"%s\"; did you mean %s?", what, nearest->typed, nearest->best);
    return assay_fail(error, "unknown %s \"%s\"; docs/extending.md lists them", what, nearest->typed);
}

static bool check_placeholder(const char *name, Error *error)
{
    Suggestion nearest = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        if (strcmp(placeholders[i], name) == 0)
            return true;
        common_suggest_offer(&nearest, placeholders[i]);
    }
    return fail_unknown("placeholder", &nearest, error);
}

/* A placeholder is a name in braces. "{{" is a brace, and so is one that begins no placeholder. */
static bool expand_word(const char *word, json_object *values, Buffer *out, Error *error)
{
    while (*word) {
        size_t length = *word == '{' ? strspn(word + 1, NAME_CHARACTERS) : 0;
        if (length == 0 || word[length + 1] != '}') {
            assay_buffer_append(out, word, 1);
            word += strncmp(word, "{{", 2) == 0 ? 2 : 1;
            continue;
        }
        OWNED char *name = assay_format("%.*s", (int)length, word + 1);
        if (!check_placeholder(name, error))
            return false;
        const char *value = assay_json_text(values, name);
        assay_buffer_print(out, "%s", value ? value : "");
        word += length + 2;
    }
    return true;
}

void assay_template_expand(const char *text, json_object *values, Buffer *out)
{
    assay_buffer_append(out, "", 0);
    expand_word(text, values, out, &(Error){0});
}

void assay_command_expand(const Strings *command, json_object *values, Strings *argv)
{
    for (size_t i = 0; i < command->count; i++) {
        OWNED_BUFFER word = {0};
        assay_template_expand(command->items[i], values, &word);
        assay_strings_add(argv, "%s", word.bytes);
    }
}

static bool check_choice(const Key *key, const char *text, Error *error)
{
    const char *const *choices = key->choices;
    for (const char *const *choice = choices; *choice; choice++)
        if (strcmp(*choice, text) == 0)
            return true;
    return !choices[0] || assay_fail(error, "expected %s%s%s, not \"%s\"", choices[0],
                                     choices[1] ? " or " : "", choices[1] ? choices[1] : "", text);
}

static const char *scalar(const yaml_node_t *node, Error *error)
{
    if (node->type == YAML_SCALAR_NODE)
        return (const char *)node->data.scalar.value;
    assay_error_set(error, "expected text; put quotes around a value that starts with a brace");
    return NULL;
}

static bool add_word(const Key *key, const char *word, Strings *words, Error *error)
{
    OWNED_BUFFER unused = {0};
    if (!word || !check_choice(key, word, error) ||
        (key->kind == KEY_COMMAND && !expand_word(word, NULL, &unused, error)))
        return false;
    words->items = assay_keep_growing(words->items, &words->capacity, words->count + 1, sizeof word);
    words->items[words->count++] = KEEP_FORMAT("%s", word);
    return true;
}

/* A list, or a text whose words are its items. */
static bool read_words(yaml_document_t *document, const Key *key, const yaml_node_t *node, Strings *words,
                       Error *error)
{
    words->count = 0;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (yaml_node_item_t *at = node->data.sequence.items.start; at < node->data.sequence.items.top; at++)
            if (!add_word(key, scalar(yaml_document_get_node(document, *at), error), words, error))
                return false;
        return true;
    }
    const char *text = scalar(node, error);
    if (!text)
        return false;
    if (key->kind == KEY_COMMAND && strpbrk(text, "'\"|<>;&"))
        return assay_fail(error, "no shell reads this; write a list such as [sh, -c, ...], or call a script");
    OWNED char *copy = assay_copy(text);
    for (char *rest = copy, *word; (word = strsep(&rest, key->kind == KEY_WORDS ? BLANKS "," : BLANKS));)
        if (*word && !add_word(key, word, words, error))
            return false;
    return true;
}

static bool read_value(yaml_document_t *document, const Key *key, const yaml_node_t *node, void *field,
                       Error *error)
{
    if (key->kind == KEY_WORDS || key->kind == KEY_COMMAND)
        return read_words(document, key, node, field, error);
    const char *text = scalar(node, error);
    if (!text || !check_choice(key, text, error))
        return false;
    if (key->kind == KEY_DURATION)
        return (common_duration_parse(text, field) && *(int64_t *)field > 0) ||
               assay_fail(error, "expected a time such as " COMMON_DURATION_EXAMPLES ", not \"%s\"", text);
    if (key->kind == KEY_FLAG) {
        *(bool *)field = strcmp(text, "true") == 0;
        return true;
    }
    OWNED_BUFFER unused = {0};
    *(char **)field = KEEP_FORMAT("%s", text);
    return (*text || assay_fail(error, "expected some text")) &&
           (key->kind != KEY_TEMPLATE || expand_word(text, NULL, &unused, error));
}

/* With no `known` keys, any is taken, into the description's types. */
static bool read_map(yaml_document_t *document, const yaml_node_t *map, const Key *known, const char *path,
                     Description *description, Error *error)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return assay_fail(error, "%s:%zu: expected lines of the form \"key: value\"", path,
                          map ? map->start_mark.line + 1 : 1);
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(document, pair->key),
                          *value = yaml_document_get_node(document, pair->value);
        Suggestion nearest = {.typed = scalar(name, error)};
        const Key *key = known;
        for (; nearest.typed && key && key->name && strcmp(key->name, nearest.typed) != 0; key++)
            common_suggest_offer(&nearest, key->name);
        bool ok = nearest.typed &&
                  (key ? key->name || fail_unknown("key", &nearest, error) : scalar(value, error) != NULL);
        if (ok && !key)
            assay_json_set_text(description->types, nearest.typed, scalar(value, error));
        else if (ok && key->kind < KEY_PAIRS)
            ok = read_value(document, key, value, (char *)description + key->offset, error) ||
                 assay_fail_within(error, "%s", key->name);
        else if (ok && !read_map(document, value, key->members, path, description, error))
            return false;
        if (!ok)
            return assay_fail_within(error, "%s:%zu", path, name->start_mark.line + 1);
    }
    return true;
}

static bool check(const Description *description, Error *error)
{
    const char *name = description->name;
    if (!name || name[strspn(name, NAME_CHARACTERS)])
        return assay_fail(error, "give the engine a \"name\" of letters, digits, _ and -");
    if (strcmp(name, "isotope") == 0 || strcmp(name, "flink") == 0)
        return assay_fail(error, "%s is the name of a built-in engine; choose another", name);
    if (description->run.count == 0)
        return assay_fail(error, "give the command that runs a query, as \"run\"");
    if ((description->setup || description->table || description->digest_query) && !description->query)
        return assay_fail(error, "\"sql\" needs a \"query\", which writes the rows of {sql} to {output}");
    if (description->query && (!description->table || description->live.count))
        return assay_fail(error, description->table
                                     ? "an engine with \"sql\" cannot have \"live\""
                                     : "\"sql\" needs a \"table\", which makes {table} from {path}");
    if (description->started && description->start.count == 0)
        return assay_fail(error, "\"started\" needs a \"start\" command");
    return true;
}

bool assay_description_read(Description *description, const char *path, Error *error)
{
    *description = (Description){.types = assay_json_lasting()};
    yaml_document_t document;
    if (!assay_yaml_load(path, &document, error))
        return false;
    description->path = assay_keep(assay_path_resolve(path));
    description->dir = KEEP_FORMAT("%s", description->path);
    *strrchr(description->dir, '/') = '\0';
    bool ok = read_map(&document, yaml_document_get_root_node(&document), keys, path, description, error);
    yaml_document_delete(&document);
    return ok && (check(description, error) || assay_fail_within(error, "%s", path));
}
