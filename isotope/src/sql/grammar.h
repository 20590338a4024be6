/* The rules of a script's grammar that several of its files use. */
#pragma once

#include "expr/parser.h"
#include "sql/tree.h"

#define GROUPING_MAX_SETS 1024

/* parse_query.c */
extern const ScriptGrammar iso_script_grammar;
const Query *iso_parser_query(Parser *parser);
SyntaxList iso_parser_expressions(Parser *parser); /* with commas between them */
OrderItems iso_parser_order(Parser *parser);       /* after ORDER BY */

/* parse_from.c */
const From *iso_parser_from(Parser *parser);

/* parse_group.c: after GROUP BY */
GroupingSets iso_parser_groups(Parser *parser);

/* parse_names.c */
bool iso_token_is_reserved(const Token *token);
const Token *iso_parser_identifier(Parser *parser, const char *what);
const Token *iso_parser_alias(Parser *parser); /* with or without AS; NULL if none follows */
NameList iso_parser_names(Parser *parser);     /* in parentheses */
NameList iso_parser_path(Parser *parser, const char *what);
const char *iso_parser_text(Parser *parser, const char *what);
void iso_parser_comment(Parser *parser);       /* there may be none */
OptionList iso_parser_options(Parser *parser); /* in parentheses */
OptionList iso_parser_hints(Parser *parser);   /* returns those of OPTIONS; there may be no hint */

/* Whether it takes a field of a ROW, or all of them. */
bool iso_syntax_is_field(const Syntax *syntax);
bool iso_syntax_is_star(const Syntax *syntax);

/* The last part of a column's or a field's name, or NULL. */
const char *iso_syntax_name(const Syntax *syntax);

/* Raises at the token's place. */
_Noreturn void iso_token_fail(const Token *token, const char *format, ...) ISO_PRINTF(2, 3);
