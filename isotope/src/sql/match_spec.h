/* A MATCH_RECOGNIZE clause, as it is written. */
#pragma once

#include "plan/match.h"
#include "sql/grammar.h"

/* A measure, or the definition of a variable. */
typedef struct {
    const Token *name;
    Syntax *value;
} MatchItem;

typedef ISO_LIST(MatchItem) MatchItems;

typedef struct MatchSpec MatchSpec;

struct MatchSpec {
    const Token *token;
    SyntaxList partition;
    OrderItems order;
    MatchItems measures, definitions;
    MatchSkip skip;
    const Token *skip_to;
    ISO_LIST(MatchVariable) pattern; /* without conditions */
    Syntax *within;
};

/* Its position in the pattern, or -1. */
int iso_match_find_variable(const MatchSpec *spec, const char *name);
