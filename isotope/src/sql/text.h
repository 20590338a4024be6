/* A script's text: its parameters, and the lines and columns that messages name. */
#pragma once

#include "expr/lexer.h"
#include "plan/plan.h"

#define SCRIPT_MAX_BYTES (4 << 20)

typedef struct {
    const IsoParam *items;
    size_t count;
} ScriptParams;

/* Sets the plan's script and parameters, and returns the tokens. Without `params`, the text is taken as it
 * is.
 */
const Token *iso_script_lex(const char *path, Text text, const ScriptParams *params, LogicalPlan *plan);
