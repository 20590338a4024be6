/* JSON that a STRING holds. It is checked once and then read in place, so a value is only its text. */
#pragma once

#include "expr/draft.h"

#define DOCUMENT_MAX_DEPTH 1000

/* Finds the value that the text starts with; false if it is not well-formed. As in Flink, more may follow. */
bool iso_document_parse(Text text, Text *value);

/* The rest takes only well-formed values. */

static inline bool iso_document_is_array(Text value)
{
    return value.bytes[0] == '[';
}

static inline bool iso_document_is_object(Text value)
{
    return value.bytes[0] == '{';
}

static inline bool iso_document_is_scalar(Text value)
{
    return !iso_document_is_array(value) && !iso_document_is_object(value);
}

static inline bool iso_document_is_string(Text value)
{
    return value.bytes[0] == '"';
}

static inline bool iso_document_is_number(Text value)
{
    return value.bytes[0] == '-' || (value.bytes[0] >= '0' && value.bytes[0] <= '9');
}

static inline bool iso_document_is_null(Text value)
{
    return value.bytes[0] == 'n';
}

typedef struct {
    Text key; /* with its escapes resolved; empty in an array */
    Text value;
    size_t position;
} Member;

typedef struct {
    Member *items;
    size_t count;
} Members;

/* An array's elements, an object's members, or none. Of equal keys, the first's place has the last's value.
 */
Members iso_document_members(Text value, Arena *arena);

/* Finds one member of an object without listing the others. */
bool iso_document_member(Text object, Text key, Arena *arena, Text *value);

/* A string's characters, or else what iso_document_put writes. */
Text iso_document_text(Text value, Arena *arena);

/* Writes a value as Flink does: without spaces, with sorted keys, and with numbers as BigDecimal spells them.
 */
void iso_document_put(Draft *out, Text value);

/* Writes plain text as a JSON string. */
void iso_document_quote(Draft *out, Text text);
