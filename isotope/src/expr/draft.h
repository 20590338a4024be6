/* A function's result whose size is not known beforehand: text, or the items of an ARRAY or a MAP. */
#pragma once

#include "expr/characters.h"
#include "expr/function.h"

/* It starts as {arena}, and moves within the arena as it grows. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Draft;

void iso_draft_grow(Draft *draft, size_t extra);

/* Room for `extra` bytes at the end. iso_draft_end takes the end of what was written there. */
static inline char *iso_draft_reserve(Draft *draft, size_t extra)
{
    if (draft->capacity - draft->length <= extra)
        iso_draft_grow(draft, extra);
    return draft->bytes + draft->length;
}

static inline void iso_draft_end(Draft *draft, const char *end)
{
    draft->length = (size_t)(end - draft->bytes);
}

static inline void iso_draft_put(Draft *draft, Text text)
{
    iso_draft_end(draft, text_put(iso_draft_reserve(draft, text.length), text));
}

static inline void iso_draft_char(Draft *draft, char c)
{
    iso_draft_put(draft, (Text){&c, 1});
}

static inline Text iso_draft_text(const Draft *draft)
{
    return (Text){draft->bytes, draft->length};
}

/* A draft holds text or structs of one type, never both. */
#define DRAFT_APPEND(draft, item) iso_draft_put(draft, (Text){(const char *)&(item), sizeof(item)})

static inline void iso_draft_add(Draft *draft, Value item)
{
    DRAFT_APPEND(draft, item);
}

static inline void iso_draft_add_text(Draft *draft, Text text)
{
    iso_draft_add(draft, (Value){.cell.text = text});
}

static inline Value *iso_draft_items(const Draft *draft)
{
    return (Value *)(void *)draft->bytes;
}

static inline size_t iso_draft_count(const Draft *draft)
{
    return draft->length / sizeof(Value);
}

/* Adds the items of a nested argument. */
void iso_draft_unpack(Draft *draft, const Call *call, const Cell *args, int argument);

/* These make the call's result, and return false if the call has failed because it is too long. */
bool iso_call_return_text(const Call *call, Text text, Cell *result);
bool iso_call_return_items(const Call *call, const Draft *items, Cell *result);

/* Null parts are left out. */
bool iso_call_return_joined(const Call *call, const Draft *parts, Text separator, Cell *result);
