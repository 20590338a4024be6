/* Learns a shape from a parsed line, and reads the lines that have it. */
#include <string.h>

#include "json/shape.h"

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

static bool learn(Shape *shape, Text line, const RowReader *general)
{
    const char *from = line.bytes;
    Anchor glue, ignored, *value_end = &ignored;

    for (size_t i = 1; i < general->parsed.values.count; i++) {
        const JsonValue *value = &general->parsed.values.items[i];
        const Field *field = general->targets.items[i];

        if (value->kind == JSON_OBJECT || value->kind == JSON_ARRAY) {
            if (field && (field->whole || value->kind == JSON_ARRAY))
                return false;
            continue;
        }
        if (!learn_glue(shape, from, value->text.bytes, &glue))
            return false;
        *value_end = glue;
        value_end = &ignored;
        if (field || value->kind == JSON_SCALAR) {
            Anchor start = {glue.token, glue.delta + (int)(value->text.bytes - from)};

            ISO_APPEND(shape->values, (ShapeValue){start, .kind = value->kind, .field = field});
            value_end = &shape->values.items[shape->values.count - 1].end;
        }
        from = value->text.bytes + value->text.length;
    }
    return learn_glue(shape, from, line.bytes + line.length, value_end);
}

void iso_shape_learn(Shape *shape, Text line, const RowReader *general)
{
    shape->token_count = 0;
    shape->probes.count = shape->values.count = 0;
    if (!learn(shape, line, general))
        shape->token_count = 0;
}

void iso_shape_read(const Shape *shape, const ValueReader *reader, const Spot *lines, int count)
{
    const uint16_t *tokens = reader->index->tokens;

    for (size_t v = 0; v < shape->values.count; v++) {
        const ShapeValue *value = &shape->values.items[v];
        iso_values_read((Lane){reader->bytes + value->start.delta, reader->bytes + value->end.delta,
                               tokens + value->start.token, tokens + value->end.token, value->field,
                               .kind = value->kind},
                        reader, lines, count);
    }
}
