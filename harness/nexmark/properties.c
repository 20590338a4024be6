/* Settings written as KEY = VALUE. */
#include "harness/nexmark/properties.h"
#include "harness/runner/directives.h"

#include "harness/core/lines.h"
#include "harness/core/memory.h"

#include <string.h>

bool assay_properties_read(const char *path, json_object *into, Error *error)
{
    OWNED_LINES lines = {0};
    if (!assay_lines_open(&lines, path, error))
        return false;
    while (assay_lines_next(&lines))
        if (lines.text[strspn(lines.text, " \t")] != '#' && !assay_assignment_read(lines.text, into, error))
            return assay_lines_blame(&lines, error);
    return assay_lines_check(&lines, error);
}
