/* Both are assignments. */
#include "harness/runner/directives.h"

#include "harness/core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool assay_assignment_read(const char *text, json_object *into, Error *error)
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

bool assay_scale_read(const char *text, CompareRules *rules, json_object *record, Error *error)
{
    size_t length = strcspn(text, "=");
    char *end = NULL;
    double scale = text[length] ? strtod(text + length + 1, &end) : NAN;
    while (length && strchr(" \t", text[length - 1]))
        length--;
    if (!length || !end || *end || !isfinite(scale) || scale <= 0)
        return assay_fail(error, "expected \"@scale COLUMN = NUMBER\", with a number above zero");
    const char *column = KEEP_FORMAT("%.*s", (int)length, text);
    assay_rules_add(rules, (ColumnRule){column, scale, 0});
    assay_json_set_number(record, column, scale);
    return true;
}
