/* count_char(text, character), which the official q14 calls: how often the character's first byte is in the
 * text.
 */
#include "isotope_function.h"

static const char *count_char(IsoCall *call, const IsoValue *arguments, IsoValue *result)
{
    IsoValue text = arguments[0], character = arguments[1];

    (void)call;
    if (text.length > 0 && character.length == 0)
        return "it needs a character to count";
    for (size_t i = 0; i < text.length; i++)
        result->integer += text.bytes[i] == *character.bytes;
    return NULL;
}

const IsoFunction isotope_function = {ISO_FUNCTION_VERSION, "STRING, STRING", "BIGINT", true, count_char};
