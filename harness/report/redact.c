/* Hides folders, addresses, and the names in libpq's messages. */
#include "harness/report/redact.h"

#include "harness/core/memory.h"

#include <regex.h>
#include <stdlib.h>

/* The first group of each pattern stays, and the rest of its match is replaced. */
static const struct {
    const char *pattern, *replacement;
} rules[] = {
    {"()/(home|Users)/[^/ '\"\n]+", "/HOME"},
    {"(^|[ '\"=(\n]|file:)/[^ '\"\n:]*/", ".../"},
    {"(server at |host name |user |role )\"[^\"]*\"( \\([0-9a-f.:]+\\))?", "NAME"},
    {"(^|[ '\"=(/,\n])[A-Za-z0-9_.-]*[A-Za-z.][A-Za-z0-9_.-]*:[0-9]{4,5}\\b", "HOST:PORT"},
};

static char *apply(size_t rule, const char *text)
{
    regex_t pattern;
    if (regcomp(&pattern, rules[rule].pattern, REG_EXTENDED) != 0)
        return assay_copy("");
    Buffer out = {0};
    regmatch_t match[2];
    for (int flags = 0; regexec(&pattern, text, 2, match, flags) == 0; flags = REG_NOTBOL) {
        assay_buffer_print(&out, "%.*s%s", (int)match[1].rm_eo, text, rules[rule].replacement);
        text += match[0].rm_eo;
    }
    regfree(&pattern);
    assay_buffer_print(&out, "%s", text);
    return assay_buffer_take(&out);
}

void assay_redact(json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach (value, name, member) {
            (void)name;
            assay_redact(member);
        }
    }
    for (size_t i = 0; json_object_is_type(value, json_type_string) && i < COUNT_OF(rules); i++) {
        OWNED char *text = apply(i, json_object_get_string(value));
        json_object_set_string(value, text);
    }
}
