/* Makes room for the results of functions, within a limit. */
#include "expr/draft.h"

#include <sys/param.h>

#include "value/nested.h"

#define SMALLEST_DRAFT 128
#define LONGEST_RESULT ((size_t)1 << 28)
#define LONGEST_FOLDED ((size_t)1 << 16)

void iso_draft_grow(Draft *draft, size_t extra)
{
    Text old = iso_draft_text(draft);

    draft->capacity = MAX(2 * draft->length + extra + 1, SMALLEST_DRAFT);
    draft->bytes = iso_arena_alloc(draft->arena, draft->capacity);
    text_put(draft->bytes, old);
}

void iso_draft_unpack(Draft *draft, const Call *call, const Cell *args, int argument)
{
    NestedReader reader = iso_nested_open(iso_call_type(call, argument), args[argument].text);

    iso_draft_reserve(draft, reader.count * sizeof(Value));
    while (reader.position < reader.count)
        iso_draft_add(draft, iso_nested_next(&reader));
}

static bool fits(const Call *call, size_t length)
{
    if (call->folding && length > LONGEST_FOLDED)
        iso_raise(ISO_ERROR_DATA, "too long to compute while planning");
    return length <= LONGEST_RESULT ||
           iso_call_fail(call, call->row, "%s would make a string of over 256 MiB", call->expr->name);
}

char *iso_call_start_text(const Call *call, size_t length, Cell *result)
{
    if (!fits(call, length))
        return NULL;

    char *bytes = iso_arena_alloc(call->arena, length);
    result->text = (Text){bytes, length};
    return bytes;
}

bool iso_call_return_text(const Call *call, Text text, Cell *result)
{
    result->text = text;
    return fits(call, text.length);
}

bool iso_call_return_items(const Call *call, const Draft *items, Cell *result)
{
    return iso_call_return_text(
        call, iso_nested_pack(call->expr->type, iso_draft_items(items), iso_draft_count(items), call->arena),
        result);
}

bool iso_call_return_joined(const Call *call, const Draft *parts, Text separator, Cell *result)
{
    const Value *part = iso_draft_items(parts);
    size_t length = 0;

    for (size_t i = 0, seen = 0; i < iso_draft_count(parts); i++)
        if (!part[i].null)
            length += (seen++ ? separator.length : 0) + part[i].cell.text.length;

    char *out = iso_call_start_text(call, length, result);
    for (size_t i = 0, seen = 0; out && i < iso_draft_count(parts); i++)
        if (!part[i].null)
            out = text_put(seen++ ? text_put(out, separator) : out, part[i].cell.text);
    return out;
}
