/* Matches an object's keys with a ROW's fields. */
#pragma once

#include "format/fields.h"
#include "json/line.h"

/* What an object has for one field. */
typedef struct {
    const JsonValue *value; /* or NULL */
    bool exact;
    const JsonValue *rival; /* if not exact: a second key that is as much like the field's name */
} Member;

/* Fills in a member for each of the row's fields. A field takes the last key with its name; without one, and
 * if `loose`, the key that differs only in case, underscores and hyphens. False, with a message, if a key is
 * ambiguous. */
bool iso_json_match_keys(const JsonValue *object, const Field *row, bool loose, Member *members, Arena *arena,
                         Buffer *message);

/* The field that a key without escapes would take, or NULL. */
const Field *iso_json_field_for(const Field *row, Text key, bool loose);
