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

static bool learn(Shape *shape, Text line, const JsonLine *parsed, const int *columns, const Type *types)
{
    const char *from = line.bytes;
    Anchor glue, ignored, *end_of_previous = &ignored;
    for (size_t i = 0; i < parsed->values.count; i++) {
        const JsonValue *value = &parsed->values.items[i];
        if (value->kind == JSON_NESTED) {
            if (columns[i] >= 0)
                return false;
            continue;
        }
        if (!learn_glue(shape, from, value->text.bytes, &glue))
            return false;
        *end_of_previous = glue;
        end_of_previous = &ignored;
        if (columns[i] >= 0 || value->kind == JSON_SCALAR) {
            ShapeValue read = {.start = {glue.token, glue.delta + (int)(value->text.bytes - from)},
                               .kind = value->kind,
                               .column = columns[i],
                               .type = columns[i] >= 0 ? types[columns[i]] : TYPE_OF(NULL)};
            ISO_APPEND(shape->values, read);
            end_of_previous = &shape->values.items[shape->values.count - 1].end;
        }
        from = value->text.bytes + value->text.length;
    }
    return learn_glue(shape, from, line.bytes + line.length, end_of_previous);
}

void iso_shape_learn(Shape *shape, Text line, const JsonLine *parsed, const int *columns, const Type *types)
{
    shape->token_count = 0;
    shape->probes.count = shape->values.count = 0;
    if (!learn(shape, line, parsed, columns, types))
        shape->token_count = 0;
}
