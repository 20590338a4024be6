/* A user's function for the SQL cases: text repeated, with a value of every other kind of cell after it. */
#include <stdio.h>
#include <string.h>

#include "isotope_function.h"

static const char *repeat(IsoCall *call, const IsoValue *arguments, IsoValue *result)
{
    const size_t tail = 64;
    IsoValue text = arguments[0];
    int64_t times = arguments[1].integer;

    if (times < 0)
        return "the count is negative";
    result->is_null = times == 0;

    char *out = call->allocate(call, text.length * (size_t)times + tail);
    result->bytes = out;
    for (int64_t i = 0; i < times && text.length; i++, result->length += text.length)
        memcpy(out + result->length, text.bytes, text.length);
    result->length += (size_t)snprintf(out + result->length, tail, " %g", arguments[2].real);
    return NULL;
}

const IsoFunction isotope_function = {ISO_FUNCTION_VERSION, "BYTES, INT, DOUBLE", "STRING",
                                      .compute = repeat};
