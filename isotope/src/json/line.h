/* The general JSON parser: any one line, with a precise complaint when it is malformed. */
#pragma once

#include "base/buffer.h"
#include "value/type.h"

#define JSON_MAX_DEPTH 1000

typedef enum {
    JSON_STRING, /* the text is what stands between the quotes */
    JSON_SCALAR, /* a number, true, false or null */
    JSON_OBJECT,
    JSON_ARRAY,
} JsonKind;

/* Values lie in the order of the text, so an object or an array is followed by what it holds. */
typedef struct {
    Text key; /* as written, within an object */
    Text text;
    JsonKind kind;
    uint32_t size; /* it and all values within it */
} JsonValue;

/* The values that an object or an array holds itself. */
#define FOR_EACH_MEMBER(member, container)                                                                   \
    for (const JsonValue *(member) = (container) + 1; (member) < (container) + (container)->size;            \
         (member) += (member)->size)

static inline bool iso_json_is_null(const JsonValue *value)
{
    return value->kind == JSON_SCALAR && *value->text.bytes == 'n';
}

/* A line holds objects, one after another or in arrays. */
typedef struct {
    bool as_flink; /* strings may have control characters, and what follows the first value is not read */
    const char *start, *at;
    bool in_array;
    uint64_t objects;           /* found so far */
    ISO_LIST(JsonValue) values; /* the latest object first */
    const char *problem, *problem_at;
    Text problem_key;
} JsonLine;

/* The line starts at `bytes` and ends at a line feed. */
void iso_json_start_line(JsonLine *line, const char *bytes);

/* Moves to the next object. False at the end of the line, or with a `problem`. */
bool iso_json_find_object(JsonLine *line);

/* Parses the value at `at`, such as the object that was found. False with a `problem`. */
bool iso_json_parse(JsonLine *line);

/* Appends the `problem`, with its column and field. */
void iso_json_describe(const JsonLine *line, Buffer *message);

/* A string's or a key's own text. */
Text iso_json_plain(Text written, Arena *arena);

/* An object's last member with this key, or NULL. NULL and other values have none. */
const JsonValue *iso_json_member(const JsonValue *object, const char *key, Arena *arena);

/* The end of the number, true, false or null at `at`, or NULL if none starts there. */
const char *iso_json_skip_scalar(const char *at);

static inline const char *iso_json_skip_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}
