/* Hides folders, addresses, and the names in libpq's messages. */
#include "harness/report/redact.h"

#include "harness/core/memory.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_TEXT 8192

/* The first group of each pattern stays, and the rest of its match is replaced. */
static const struct {
    const char *pattern, *replacement;
} rules[] = {
    {"()/(home|Users)/[^/ '\"\n]+", "/HOME"},
    {"(^|[ '\"=(\n]|file:)/[^ '\"\n:]*/", ".../"},
    {"(server at |host name |user |role )\"[^\"]*\"( \\([0-9a-f.:]+\\))?", "NAME"},
    {"(^|[ '\"=(/,\n])[A-Za-z0-9_.-]*[A-Za-z.][A-Za-z0-9_.-]*:[0-9]{4,5}\\b", "HOST:PORT"},
};

/* Compiled once, and kept. NULL if that fails. */
static const regex_t *pattern_of(size_t rule)
{
    static regex_t patterns[COUNT_OF(rules)];
    static bool compiled[COUNT_OF(rules)];
    compiled[rule] = compiled[rule] || regcomp(&patterns[rule], rules[rule].pattern, REG_EXTENDED) == 0;
    return compiled[rule] ? &patterns[rule] : NULL;
}

static char *apply(size_t rule, const char *text)
{
    const regex_t *pattern = pattern_of(rule);
    if (!pattern)
        return assay_copy("");
    Buffer out = {0};
    regmatch_t match[2];
    for (int flags = 0; regexec(pattern, text, 2, match, flags) == 0; flags = REG_NOTBOL) {
        assay_buffer_print(&out, "%.*s%s", (int)match[1].rm_eo, text, rules[rule].replacement);
        text += match[0].rm_eo;
    }
    assay_buffer_print(&out, "%s", text);
    return assay_buffer_take(&out);
}

/* Matching costs more than a text's length, and a reader wants only the start of a long one. */
static void shorten(json_object *value)
{
    const char *text = json_object_get_string(value);
    int length = LONGEST_TEXT;
    if (json_object_get_string_len(value) <= length)
        return;
    while (length > 0 && !strchr(" ,\n", text[length])) /* Half of a name would match no rule. */
        length--;
    OWNED char *start = assay_format("%.*s …", length, text);
    json_object_set_string(value, start);
}

void assay_redact(json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach (value, name, member) {
            (void)name;
            assay_redact(member);
        }
    }
    if (json_object_is_type(value, json_type_string))
        shorten(value);
    for (size_t i = 0; json_object_is_type(value, json_type_string) && i < COUNT_OF(rules); i++) {
        OWNED char *text = apply(i, json_object_get_string(value));
        json_object_set_string(value, text);
    }
}
