/* The index has checked the strings and knows where each ends, so only the bytes between them are looked at.
 */
#include "json/skip.h"

#include "json/line.h"

#define DEEPEST 64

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
    if (depth == DEEPEST)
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

const char *iso_json_skip_value(Skipper *skipper, const char *at)
{
    return skip_value(skipper, at, 0);
}
