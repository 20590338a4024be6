/* The lines of CCSDS's keyword-value notation, such as "REF_FRAME = EME2000". Keywords may be in any case. */
#pragma once

#include <stdbool.h>

typedef struct {
    char *name;  /* the whole line, if it has no "=" */
    char *value; /* without its units in brackets; or NULL */
} Keyword;

/* Whether the first line that is not blank starts with this. */
bool assay_keywords_start(const char *text, const char *keyword);
Keyword assay_keyword_cut(char *line);
bool assay_keyword_is(Keyword line, const char *name);
