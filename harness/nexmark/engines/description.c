/* Reads and checks an engine's YAML file, and fills in the placeholders of its commands. */
#include "harness/nexmark/engines/description.h"

#include "common/duration.h"
#include "common/suggest.h"
#include "harness/core/paths.h"
#include "harness/core/yaml.h"

#include <stdlib.h>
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
} KeyKind;

typedef struct {
    const char *name;
    KeyKind kind;
    size_t offset;
    const char *choices[3];
} Key;

#define KEY(field, KIND) .name = #field, .kind = KEY_##KIND, .offset = offsetof(Description, field)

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
};

static const char *const placeholders[] = {"dir",    "work",    "threads", "mode",         "query",
                                           "params", "person",  "auction", "bid",          "events",
                                           "output", "metrics", "kafka",   "kafka_config", "watermark_ms"};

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

void assay_command_expand(const Strings *command, json_object *values, Strings *argv)
{
    for (size_t i = 0; i < command->count; i++) {
        OWNED_BUFFER word = {0};
        expand_word(command->items[i], values, &word, &(Error){""});
        assay_strings_add(argv, "%s", word.length ? word.bytes : "");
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
    assay_strings_add(words, "%s", word);
    return true;
}

/* A list, or a text whose words are its items. */
static bool read_words(yaml_document_t *document, const Key *key, const yaml_node_t *node, Strings *words,
                       Error *error)
{
    assay_strings_free(words);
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
    free(*(char **)field);
    *(char **)field = assay_copy(text);
    return *text || assay_fail(error, "expected some text");
}

static bool read_pair(yaml_document_t *document, const yaml_node_pair_t *pair, Description *description,
                      Error *error)
{
    Suggestion nearest = {.typed = scalar(yaml_document_get_node(document, pair->key), error)};
    if (!nearest.typed)
        return false;
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (strcmp(key->name, nearest.typed) == 0)
            return read_value(document, key, yaml_document_get_node(document, pair->value),
                              (char *)description + key->offset, error) ||
                   assay_fail_within(error, "%s", key->name);
        common_suggest_offer(&nearest, key->name);
    }
    return fail_unknown("key", &nearest, error);
}

static bool read_document(yaml_document_t *document, const char *path, Description *description, Error *error)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return assay_fail(error, "%s: expected lines of the form \"key: value\"", path);
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < root->data.mapping.pairs.top; pair++)
        if (!read_pair(document, pair, description, error))
            return assay_fail_within(error, "%s:%zu", path,
                                     yaml_document_get_node(document, pair->key)->start_mark.line + 1);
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
    if (description->started && description->start.count == 0)
        return assay_fail(error, "\"started\" needs a \"start\" command");
    return true;
}

bool assay_description_read(Description *description, const char *path, Error *error)
{
    *description = (Description){0};
    yaml_document_t document;
    if (!assay_yaml_load(path, &document, error))
        return false;
    description->path = assay_path_resolve(path);
    description->dir = assay_copy(description->path);
    *strrchr(description->dir, '/') = '\0';
    bool ok = read_document(&document, path, description, error);
    yaml_document_delete(&document);
    return ok && (check(description, error) || assay_fail_within(error, "%s", path));
}

void assay_description_free(Description *description)
{
    for (const Key *key = keys; key < keys + COUNT_OF(keys); key++) {
        void *field = (char *)description + key->offset;
        if (key->kind == KEY_TEXT)
            free(*(char **)field);
        else if (key->kind == KEY_WORDS || key->kind == KEY_COMMAND)
            assay_strings_free(field);
    }
    free(description->path);
    free(description->dir);
    *description = (Description){0};
}
