/* A record's fields as a tree, which says what a decoder must read and where that goes. */
#pragma once

#include "format/format.h"

typedef struct Field Field;
struct Field {
    Text name; /* ends with a NUL; empty for the record, and within an ARRAY or a MAP */
    Type type;
    const char *type_name;
    int column;  /* or -1 */
    bool whole;  /* its value is needed, for its column or as a part of its parent's */
    bool wanted; /* it is whole, or a field within it is */
    int number;  /* within the tree; siblings are consecutive */
    Field *parent;
    Field *children; /* those of its type, if it is wanted */
    int child_count;
};

typedef struct {
    Field record; /* a ROW, which is never whole */
    int count;
} FieldTree;

const FieldTree *iso_fields_build(const DecodedColumn *columns, int count);

/* Appends `field "a.b[].c": `. */
void iso_field_name(Buffer *message, const Field *field);

/* Appends `field "a": "x" is not a valid INT`, with `quote` around the value. */
void iso_field_mismatch(Buffer *message, const Field *field, Text value, const char *quote);

/* The arguments of "%.*s" for a prefix that is short enough for a message, and is one line of UTF-8. */
#define QUOTED(text) iso_quotable(text), (text).bytes
int iso_quotable(Text text);
