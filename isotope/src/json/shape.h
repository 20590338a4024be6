/* The decoder's fast path. Lines from one producer repeat the same text between their values: the same keys,
 * order and spacing. A shape is that text, learned from one parsed line. Another line has the shape if it has
 * as many tokens and the same text around them, and then its values are read a column at a time. */
#pragma once

#include "json/row_reader.h"
#include "json/scan.h"

typedef uint64_t Sixteen __attribute__((vector_size(16), aligned(1), may_alias));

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
    JsonKind kind;      /* for a hole, what it held when it was learned */
    const Field *field; /* NULL: only check it */
} ShapeValue;

/* Any one value, with any number of tokens: an array or an object that varies from line to line. */
typedef struct {
    Anchor start, end;
    size_t probes_before;
} Hole;

/* The most tokens that a shape with holes may have outside them. */
#define OUTLINE_TOKENS 1024

typedef struct {
    int token_count;    /* 0: it is unused, or has holes */
    int outline_tokens; /* with holes: the tokens outside them, which are all that anchors count */
    ISO_LIST(Probe) probes;
    ISO_LIST(ShapeValue) values;
    ISO_LIST(Hole) holes;
} Shape;

/* An indexed run of lines, and the batch that its rows go to. */
typedef struct {
    const char *bytes;
    const JsonIndex *index;
    const JsonScanner *scanner;
    const Vector *columns;
    RowReader *general;
    uint8_t *refused; /* per row: set when a value needs the general parser */
} ShapeReader;

/* A line with a known shape: its first token, and its row in the batch. */
typedef struct {
    uint16_t token;
    RowIndex row;
} ShapedLine;

/* From the line that `general` has just read. Objects and arrays that are read whole become holes, and the
 * others too if `varied`. Leaves the shape unused if the line cannot have one. */
void iso_shape_learn(Shape *shape, Text line, const RowReader *general, bool varied);

void iso_shape_read(const Shape *shape, const ShapeReader *reader, const ShapedLine *lines, int count);

static inline bool iso_probes_match(const Probe *probe, const Probe *end, const char *bytes,
                                    const uint16_t *tokens)
{
    Sixteen differences = {0, 0};
#pragma GCC unroll 2
    for (; probe < end; probe++)
        differences |=
            (*(const Sixteen *)(bytes + tokens[probe->at.token] + probe->at.delta) ^ probe->bytes) &
            probe->mask;
    return (differences[0] | differences[1]) == 0;
}

/* A line starts at the offset `start`, and has the first of these `count` tokens. The shape's text accounts
 * for each of its tokens and ends with a line feed, so a match also finds the line's end. */
static inline bool iso_shape_matches(const Shape *shape, const char *bytes, int start, const uint16_t *tokens,
                                     int count)
{
    if ((unsigned)shape->token_count - 1 >= (unsigned)count ||
        bytes[tokens[shape->token_count - 1]] != '\n' || tokens[0] + shape->probes.items[0].at.delta != start)
        return false;
    return iso_probes_match(shape->probes.items, shape->probes.items + shape->probes.count, bytes, tokens);
}

/* The same for a shape with holes, whose values it checks. Returns how many tokens the line has, or 0. A
 * match moves the tokens outside the holes to the front, and leaves the last in its place. */
int iso_shape_match_holes(const Shape *shape, const char *bytes, int start, uint16_t *tokens, int count);
