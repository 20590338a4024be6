/* CREATE FUNCTION and DROP FUNCTION. */
#pragma once

#include "expr/parser.h"
#include "expr/session.h"

/* False, with the parser where it was, if it is at neither. */
bool iso_function_statement(Parser *parser, Session *session);
