/* Matches names with PCRE2. */
#include "io/name_pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "expr/java_regex.h"

static void release(void *code)
{
    pcre2_code_free(code);
}

const NamePattern *iso_name_pattern(const TableOption *option)
{
    if (!option)
        return NULL;

    Text text = iso_regex_from_java((Text){option->value, strlen(option->value)});
    int problem;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)(text.length ? text.bytes : ""), text.length,
                      PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED, &problem, &(PCRE2_SIZE){0}, NULL);
    if (!code) {
        PCRE2_UCHAR message[128];

        pcre2_get_error_message(problem, message, sizeof message);
        iso_option_fail(option, "is no regular expression: %s", (const char *)message);
    }
    iso_heap_defer(release, code);
    return (const NamePattern *)code;
}

bool iso_name_matches(const NamePattern *pattern, Text name)
{
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int result =
        pcre2_match((const pcre2_code *)pattern, (PCRE2_SPTR)name.bytes, name.length, 0, 0, match, NULL);

    pcre2_match_data_free(match);
    return result >= 0;
}
