/* Parses and binds MATCH_RECOGNIZE. */
#pragma once

#include "sql/match_spec.h"

/* From the word MATCH_RECOGNIZE to its closing parenthesis. */
const MatchSpec *iso_match_parse(Parser *parser);

/* `scope` gives the columns of `input`. There and in the result, the columns from FIRST_COLUMN on are the
 * table's, each with a name. */
const Node *iso_match_bind(const MatchSpec *spec, const Node *input, Scope *scope);
