/* The parser's cursor, shared by the files that hold its grammar. */
#pragma once

#include "expr/lexer.h"
#include "expr/syntax.h"

typedef struct Parser Parser;

/* The parts of an expression that only a script has. */
typedef struct {
    bool (*starts_query)(const Token *token);
    const struct Query *(*query)(Parser *parser);
    const struct OverSpec *(*over)(Parser *parser);
    bool (*is_reserved)(const Token *token);
} ScriptGrammar;

struct Parser {
    const Token *token;
    int nesting;
    const ScriptGrammar *script; /* NULL in a pipeline */
};

/* For a rule that recurs. `leave` follows each `enter`. */
void iso_parser_enter(Parser *parser);
void iso_parser_leave(Parser *parser);

/* A word, or a name in backticks. `what` is for the message. */
const char *iso_parser_name(Parser *parser, const char *what);

/* A copy of a name, as functions are known by it. */
const char *iso_parser_upper_case(const char *text);

/* Keywords match in any case. */
bool iso_parser_sees(const Token *token, const char *text);

/* Takes all the words of a text such as "GROUP BY", or none. */
bool iso_parser_accept(Parser *parser, const char *text);
void iso_parser_expect(Parser *parser, const char *text);
_Noreturn void iso_parser_fail(const Parser *parser, const char *expected);

/* parser.c: operators. An operand has no comparison or logic at its top. */
Syntax *iso_parser_expression(Parser *parser);
Syntax *iso_parser_operand(Parser *parser);

/* parse_call.c: what stands between a function's parentheses, and CASE. */
Syntax *iso_parser_call(Parser *parser, const char *name);
Syntax *iso_parser_case(Parser *parser);

/* parse_json.c: the arguments and clauses of a JSON function; false if `call` is none. And what follows IS
 * JSON. */
bool iso_parser_json_arguments(Parser *parser, Syntax *call);
Syntax *iso_parser_is_json(Parser *parser, Syntax *text);

/* parse_literal.c: returns NULL if no literal starts here. */
Syntax *iso_parser_literal(Parser *parser);
Syntax *iso_parser_number(Parser *parser, bool negative);
Syntax *iso_parser_string(Parser *parser);     /* parse_string.c */
Syntax *iso_parser_interval(Parser *parser);   /* parse_interval.c: at the word INTERVAL */
Type iso_parser_interval_type(Parser *parser); /* after that word */
Type iso_parser_type(Parser *parser);          /* parse_type.c */

/* parse_interval.c: the unit that makes (a - b) DAY an interval. Without one, it returns `inner`. */
Syntax *iso_parser_difference(Parser *parser, Syntax *inner);

Syntax *iso_syntax_literal(Type type, Value value);
Syntax *iso_syntax_text(const char *text);

/* Either operand may be NULL. */
Syntax *iso_syntax_call(const char *name, Syntax *first, Syntax *second);
void iso_syntax_add(Syntax *call, Syntax *argument);
