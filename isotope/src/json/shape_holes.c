/* Matches a line with a shape that has holes. The index has checked the strings in them and knows where each
 * ends, so only the bytes between strings are looked at. */
#include "json/shape.h"

/* Deeper holes are left to the general parser. */
#define DEEPEST_HOLE 64

typedef struct {
    const char *bytes;
    const uint16_t *token; /* the first that is not behind; it never passes the line feed */
} Skipper;

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static const char *skip_string(Skipper *skipper, const char *at)
{
    if (*at != '"' || skipper->bytes + skipper->token[0] != at || skipper->bytes[skipper->token[1]] != '"')
        return NULL;
    skipper->token += 2;
    return skipper->bytes + skipper->token[-1] + 1;
}

static const char *skip_key(Skipper *skipper, const char *at)
{
    at = skip_string(skipper, at);
    if (!at)
        return NULL;
    at = skip_spaces(at);
    return *at == ':' ? skip_spaces(at + 1) : NULL;
}

/* The end of a well-formed value, or NULL. */
static const char *skip_value(Skipper *skipper, const char *at, int depth)
{
    if (*at == '"')
        return skip_string(skipper, at);
    if (*at != '{' && *at != '[')
        return iso_json_skip_scalar(at);
    if (depth == DEEPEST_HOLE)
        return NULL;

    char close = *at == '{' ? '}' : ']';
    at = skip_spaces(at + 1);
    if (*at == close)
        return at + 1;
    for (;;) {
        at = close == '}' ? skip_key(skipper, at) : at;
        at = at ? skip_value(skipper, at, depth + 1) : NULL;
        if (!at)
            return NULL;
        at = skip_spaces(at);
        if (*at != ',')
            return *at == close ? at + 1 : NULL;
        at = skip_spaces(at + 1);
    }
}

int iso_shape_match_holes(const Shape *shape, const char *bytes, int start, uint16_t *tokens, int count)
{
    if (!shape->outline_tokens || tokens[0] + shape->probes.items[0].at.delta != start)
        return 0;

    uint16_t outline[OUTLINE_TOKENS];
    Skipper skipper = {bytes, tokens};
    const Probe *probe = shape->probes.items;
    int kept = 0;
    for (size_t h = 0;; h++) {
        /* The text up to a hole is checked first, so that the hole starts within the line. */
        const Hole *hole = h < shape->holes.count ? &shape->holes.items[h] : NULL;
        const Probe *last = shape->probes.items + (hole ? hole->probes_before : shape->probes.count);
        int more = (hole ? hole->end.token : shape->outline_tokens) - kept;
        if (more > tokens + count - skipper.token)
            return 0;
        memcpy(outline + kept, skipper.token, more * sizeof *outline);
        kept += more;
        skipper.token += more;
        if (!iso_probes_match(probe, last, bytes, outline))
            return 0;
        if (!hole)
            break;
        probe = last;

        const char *end = skip_value(&skipper, bytes + outline[hole->start.token] + hole->start.delta, 0);
        if (!end || end != bytes + *skipper.token + hole->end.delta)
            return 0;
    }
    memcpy(tokens, outline, kept * sizeof *outline);
    return (int)(skipper.token - tokens);
}
