/* Java's regular expressions as a call's arguments, run by PCRE2. */
#pragma once

#include "expr/function.h"

typedef struct Regex Regex;

/* While binding: raises if the argument is a constant that cannot be run. */
void iso_regex_check(const Expr *call, int argument);

/* The argument, compiled. It lasts until the next row. NULL if it is no pattern, or if the call has failed.
 */
Regex *iso_regex_of(const Call *call, const Cell *args, int argument);

/* Without group 0, which is the whole match. */
int64_t iso_regex_groups(const Regex *regex);

/* It starts as {call, regex, text}, and goes from match to match as Java's find() does. */
typedef struct {
    const Call *call;
    Regex *regex;
    Text text;
    size_t from;
    size_t start, end; /* of the latest match */
} Search;

bool iso_search_next(Search *search);

/* Of the latest match: null if the group took no part in it, or if there is no such group. */
Value iso_search_group(const Search *search, int64_t group);
