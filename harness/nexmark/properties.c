/* Settings written as KEY = VALUE. */
#include "harness/nexmark/properties.h"

#include "harness/core/lines.h"
#include "harness/core/memory.h"

#include <string.h>

bool assay_properties_assign(const char *text, json_object *into, Error *error)
{
    text += strspn(text, " \t");
    const char *equals = strchr(text, '=');
    size_t length = strcspn(text, " \t=");
    if (length == 0 || text + length + strspn(text + length, " \t") != equals)
        return assay_fail(error, "expected NAME = VALUE");
    OWNED char *name = assay_format("%.*s", (int)length, text);
    assay_json_set_text(into, name, equals + 1 + strspn(equals + 1, " \t"));
    return true;
}

bool assay_properties_read(const char *path, json_object *into, Error *error)
{
    OWNED_LINES lines = {0};
    if (!assay_lines_open(&lines, path, error))
        return false;
    while (assay_lines_next(&lines))
        if (lines.text[strspn(lines.text, " \t")] != '#' && !assay_properties_assign(lines.text, into, error))
            return assay_lines_blame(&lines, error);
    return assay_lines_check(&lines, error);
}
