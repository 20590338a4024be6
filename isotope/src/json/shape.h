/* The decoder's fastest path. Lines from one producer mostly repeat the same text between their values: the
 * same keys, order and spacing. A shape is that text, learned from one parsed line. Another line has the
 * shape if it has as many tokens and the same text around them, and then its values are read a column at a
 * time. */
#pragma once

#include "json/values.h"

/* A position in a line, as a distance from one of its tokens. */
typedef struct {
    int token, delta;
} Anchor;

/* Up to 16 bytes that a line must have. */
typedef struct {
    Sixteen bytes, mask;
    Anchor at;
} Probe;

/* A value that must be read or checked. Strings that nobody needs are covered by the index alone. */
typedef struct {
    Anchor start, end;
    JsonKind kind;
    const Field *field; /* NULL: only check it */
} ShapeValue;

typedef struct {
    int token_count; /* 0: it is unused */
    ISO_LIST(Probe) probes;
    ISO_LIST(ShapeValue) values;
} Shape;

/* From the line that `general` has just read. Leaves the shape unused if the line cannot have one, as when an
 * array is wanted. */
void iso_shape_learn(Shape *shape, Text line, const RowReader *general);

/* Each spot has a line's first token. */
void iso_shape_read(const Shape *shape, const ValueReader *reader, const Spot *lines, int count);

/* A line starts at the offset `start`, and has the first of these `count` tokens. The shape's text accounts
 * for each of its tokens and ends with a line feed, so a match also finds the line's end. */
static inline bool iso_shape_matches(const Shape *shape, const char *bytes, int start, const uint16_t *tokens,
                                     int count)
{
    if ((unsigned)shape->token_count - 1 >= (unsigned)count ||
        bytes[tokens[shape->token_count - 1]] != '\n' || tokens[0] + shape->probes.items[0].at.delta != start)
        return false;

    Sixteen differences = {0, 0};
#pragma GCC unroll 2
    for (const Probe *probe = shape->probes.items, *end = probe + shape->probes.count; probe < end; probe++)
        differences |=
            (*(const Sixteen *)(bytes + tokens[probe->at.token] + probe->at.delta) ^ probe->bytes) &
            probe->mask;
    return (differences[0] | differences[1]) == 0;
}
