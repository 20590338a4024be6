/* Learns a shape from a parsed line. */
#include <string.h>

#include "json/shape.h"

/* Probes reach this far from a token, and must stay within the input's padding. */
#define LONGEST_GLUE (JSON_PADDING - 64)

/* Glue is the text between two values, their quotes included. Its first token anchors it. */
static bool learn_glue(Shape *shape, const char *from, const char *to, Anchor *start)
{
    int length = (int)(to - from), first = -1, token = shape->token_count;
    if (to - from > LONGEST_GLUE || memchr(from, '\\', length))
        return false;
    for (int at = 0; at < length; at++) {
        if (from[at] != '"' && (unsigned char)from[at] >= ' ')
            continue;
        first = first < 0 ? at : first;
        shape->token_count++;
    }
    if (first < 0)
        return false;
    *start = (Anchor){token, -first};
    for (int at = 0; at < length; at += (int)sizeof(Sixteen)) {
        size_t size = length - at < (int)sizeof(Sixteen) ? (size_t)(length - at) : sizeof(Sixteen);
        Probe probe = {.at = {token, at - first}};
        memcpy(&probe.bytes, from + at, size);
        memset(&probe.mask, 0xff, size);
        ISO_APPEND(shape->probes, probe);
    }
    return true;
}

static bool is_hole(const JsonValue *value, const Field *field, bool varied)
{
    if (value->kind != JSON_OBJECT && value->kind != JSON_ARRAY)
        return false;
    return field ? field->whole || value->kind == JSON_ARRAY : varied;
}

static bool learn(Shape *shape, Text line, const RowReader *general, bool varied)
{
    const char *from = line.bytes;
    Anchor glue, ignored, *value_end = &ignored, *hole_end = &ignored;
    shape->token_count = shape->outline_tokens = 0;
    shape->probes.count = shape->values.count = shape->holes.count = 0;
    for (size_t i = 1; i < general->parsed.values.count; i++) {
        const JsonValue *value = &general->parsed.values.items[i];
        const Field *field = general->targets.items[i];
        bool hole = is_hole(value, field, varied);
        if (!hole && (value->kind == JSON_OBJECT || value->kind == JSON_ARRAY))
            continue;
        if (!learn_glue(shape, from, value->text.bytes, &glue))
            return false;
        *value_end = *hole_end = glue;
        value_end = hole_end = &ignored;

        Anchor start = {glue.token, glue.delta + (int)(value->text.bytes - from)};
        if (field || value->kind == JSON_SCALAR) {
            ISO_APPEND(shape->values, (ShapeValue){start, .kind = value->kind, .field = field});
            value_end = &shape->values.items[shape->values.count - 1].end;
        }
        if (hole) {
            ISO_APPEND(shape->holes, (Hole){start, .probes_before = shape->probes.count});
            hole_end = &shape->holes.items[shape->holes.count - 1].end;
        }
        from = value->text.bytes + value->text.length;
        i += value->size - 1;
    }
    if (!learn_glue(shape, from, line.bytes + line.length, value_end))
        return false;
    *hole_end = *value_end;
    return true;
}

void iso_shape_learn(Shape *shape, Text line, const RowReader *general, bool varied)
{
    /* The numbers of an array have no token between them, so only a hole can take those. */
    bool learned = learn(shape, line, general, varied) || (!varied && learn(shape, line, general, true));
    if (learned && shape->holes.count && shape->token_count <= OUTLINE_TOKENS)
        shape->outline_tokens = shape->token_count;
    if (!learned || shape->holes.count)
        shape->token_count = 0;
}
