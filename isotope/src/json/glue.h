/* The decoder's path for lines that vary. Glue is the text between two values, such as `","price":`. However
 * a producer leaves keys out or orders them, it uses few pieces of glue. They are learned from parsed lines,
 * and each leads from one state to the next, so a line that is made of known glue is well formed around its
 * values. */
#pragma once

#include <sys/param.h>

#include "json/values.h"

#define GLUE_SLOT_BITS 11

/* What stands after a piece of glue. A state is this, plus GAP_KINDS times the number of the field it is in.
 */
typedef enum {
    GAP_SCALAR,
    GAP_STRING,
    GAP_CONTAINER, /* an object or an array that is read whole, or not at all */
    GAP_OPENED,    /* nothing: the glue has opened an object whose fields are wanted one by one */
    GAP_NONE,      /* the line starts or ends */
    GAP_KINDS
} Gap;

typedef struct {
    Spot *spots, *end;
} SpotList;

typedef struct Glue Glue;
struct Glue {
    Sixteen head[2], mask[2]; /* the start of `text` */
    int usual; /* iso_glue_case(), if it is short, has the usual tokens, and has no container after it */
    int to;    /* the state after it */
    int lead, length; /* its bytes before its first token, and in all */
    SpotList *list;   /* of the values after it */
    uint64_t *seen;   /* the last line that had its field */
    Glue *next;       /* in the same slot; longer ones come first */
    int from, tokens;
    int compared; /* a container's first byte is compared too */
    Gap gap;
    uint64_t own_seen;
    char text[];
};

typedef struct {
    const Field *field;
    SpotList lists[GAP_OPENED];
    uint64_t seen;
} FieldSpots;

typedef struct {
    Glue *slots[1 << GLUE_SLOT_BITS]; /* each chain ends with `none` */
    Glue *none;
    int glue_count;
    Arena arena; /* of the glue */

    FieldSpots **by_number; /* NULL for a field that no line has had */
    ISO_LIST(FieldSpots *) fields;
    SpotList checked, skipped,
        empty; /* scalars and other values that nobody wants; gaps that must be empty */

    uint64_t lines;
    /* The start and the end of each value in the run. Glue has three bytes or more, and two gaps at most. */
    uint16_t bounds[2 * JSON_SEGMENT_BYTES];
    uint32_t bound_count;
} GlueTable;

GlueTable *iso_glue_new(const FieldTree *fields);

/* From the line that `general` has just read without a fault. Its tokens start at `tokens`. */
void iso_glue_learn(GlueTable *table, const RowReader *general, const char *bytes, const uint16_t *tokens);

/* Notes the values of the line that starts at the offset `start`, and returns the token after it. NULL if the
 * line has unknown glue or repeats a field; the general parser must then read the row again. */
const uint16_t *iso_glue_follow(GlueTable *table, const char *bytes, int start, const uint16_t *tokens,
                                int row);

/* Reads the values that have been noted, and forgets them. */
void iso_glue_read(GlueTable *table, const ValueReader *reader);

/* Whether a string seems to follow the key whose quotes are `key`. Only the speed depends on it. */
static inline bool iso_glue_guess_string(const uint16_t *key)
{
    return key[2] - key[1] < (int)strlen("\":1,");
}

static inline int iso_glue_case(int state, size_t string_follows)
{
    return 2 * state + (int)string_follows;
}

/* The slot comes from the text alone, so the next can be found while a piece is still being compared. It
 * takes the first and the last eight bytes, from before the key's first quote to its end. */
static inline size_t iso_glue_slot(const char *bytes, const uint16_t *key, size_t after_string)
{
    static const uint8_t masks[24] = {[8] = 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    size_t open = key[0], close = key[1], length = MIN(close - open, 7);
    uint64_t head = iso_word_load(bytes + open - 1) & iso_word_load(masks + 15 - length);
    uint64_t tail = iso_word_load(bytes + close - 8) & iso_word_load(masks + 1 + length);

    return (head + 5 * tail + 2 * after_string + iso_glue_guess_string(key)) * UINT64_C(0x9e3779b97f4a7c15) >>
           (64 - GLUE_SLOT_BITS);
}

/* The glue that ends a line has no key. */
static inline size_t iso_glue_end_slot(int state)
{
    return (size_t)state % (1 << GLUE_SLOT_BITS);
}
