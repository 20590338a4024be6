/* The general JSON parser: any one line, with a precise complaint when it is malformed. */
#pragma once

#include "value/type.h"

#define JSON_MAX_DEPTH 1000

typedef enum {
    JSON_STRING, /* the text is what stands between the quotes */
    JSON_SCALAR, /* a number, true, false or null */
    JSON_NESTED, /* an object or an array */
} JsonKind;

typedef struct {
    Text key; /* as written, for a member of the line's object; `bytes` is NULL for anything deeper */
    Text text;
    JsonKind kind;
} JsonValue;

/* A line holds objects, one after another or in arrays. */
typedef struct {
    const char *start, *at;
    bool in_array;
    uint64_t objects; /* found so far */
    /* Of the latest object: every string and scalar in order, and each nested member after its contents. */
    ISO_LIST(JsonValue) values;
    const char *problem, *problem_at;
    Text problem_key;
} JsonLine;

/* The line starts at `bytes` and ends at a line feed. */
void iso_json_start_line(JsonLine *line, const char *bytes);

/* Moves to the next object. False at the end of the line, or with a `problem`. */
bool iso_json_find_object(JsonLine *line);

/* Parses the object that was found. False with a `problem`. */
bool iso_json_parse_object(JsonLine *line);

/* The end of the number, true, false or null at `at`, or NULL if none starts there. */
const char *iso_json_skip_scalar(const char *at);

static inline const char *iso_json_skip_space(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}
