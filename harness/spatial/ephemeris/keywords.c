/* Cuts a line in place. */
#include "harness/spatial/ephemeris/keywords.h"

#include <string.h>

bool assay_keywords_start(const char *text, const char *keyword)
{
    return strncasecmp(text + strspn(text, " \t\n"), keyword, strlen(keyword)) == 0;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t", end[-1]);)
        *--end = '\0';
    return text;
}

Keyword assay_keyword_cut(char *line)
{
    char *name = trimmed(strsep(&line, "="));

    return (Keyword){name, line ? trimmed(strsep(&line, "[")) : NULL};
}

bool assay_keyword_is(Keyword line, const char *name)
{
    return strcasecmp(line.name, name) == 0;
}
