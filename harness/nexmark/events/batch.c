/* Cuts an array at the commas between its items. */
#include "harness/nexmark/events/batch.h"

#include <string.h>

#define BLANKS " \t\r"

/* The comma or the bracket after the item that starts here, or else the end of the line. */
static const char *end_of_item(const char *at)
{
    bool in_string = false;
    for (size_t depth = 0; *at && (in_string || depth > 0 || !strchr(",]}", *at)); at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && (*at == '{' || *at == '['))
            depth++;
        else if (!in_string && (*at == '}' || *at == ']'))
            depth--;
    }
    return at;
}

bool assay_batch_split(const char *line, Strings *items, Error *error)
{
    const char *at = strchr(line, '[') + 1;
    at += strspn(at, BLANKS);
    for (bool more = *at != ']'; more; at += more) {
        const char *start = at;
        size_t length = (size_t)((at = end_of_item(start)) - start);
        while (length > 0 && strchr(BLANKS, start[length - 1]))
            length--;
        assay_strings_add(items, "%.*s", (int)length, start);
        more = *at == ',';
    }
    if (*at != ']')
        return assay_fail(error, "malformed JSON: the line ends before its array does");
    return !at[1] || assay_fail(error, "expected one JSON array on the line, found more after it");
}
