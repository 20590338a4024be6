/* Parses names, and the lists of options that tables and hints have. */
#include <stdio.h>

#include "expr/session.h"
#include "sql/grammar.h"

void iso_token_fail(const Token *token, const char *format, ...)
{
    char message[sizeof(IsoError)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    iso_token_point(token);
    iso_raise(ISO_ERROR_PLAN, "%s", message);
}

bool iso_syntax_is_field(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_CALL && strcmp(syntax->name, "ROW FIELD") == 0;
}

bool iso_syntax_is_star(const Syntax *syntax)
{
    return syntax->star && (syntax->kind == SYNTAX_COLUMN || iso_syntax_is_field(syntax));
}

const char *iso_syntax_name(const Syntax *syntax)
{
    if (syntax->star || !iso_syntax_is_field(syntax))
        return syntax->kind == SYNTAX_COLUMN ? syntax->name : NULL;

    Text name = syntax->args.items[1]->value.cell.text;
    return iso_format("%.*s", (int)name.length, name.bytes);
}

static bool sees_any(const Token *token, const char *const *words, size_t count)
{
    for (size_t i = 0; token->kind == TOKEN_WORD && i < count; i++)
        if (iso_parser_sees(token, words[i]))
            return true;
    return false;
}

/* Only the words that would make a statement ambiguous. Flink reserves hundreds more. */
bool iso_token_is_reserved(const Token *token)
{
    static const char *const words[] = {
        "AND",    "AS",    "BETWEEN",   "BY",      "CASE",    "CREATE", "CROSS",  "DISTINCT",
        "ELSE",   "END",   "EXCEPT",    "FETCH",   "FOR",     "FROM",   "FULL",   "GROUP",
        "HAVING", "IN",    "INNER",     "INSERT",  "INTO",    "IS",     "JOIN",   "LATERAL",
        "LEFT",   "LIKE",  "INTERSECT", "LIMIT",   "NATURAL", "NOT",    "OFFSET", "ON",
        "OR",     "ORDER", "OUTER",     "QUALIFY", "RIGHT",   "SELECT", "TABLE",  "THEN",
        "UNION",  "USING", "VALUES",    "WHEN",    "WHERE",   "WINDOW", "WITH"};

    return sees_any(token, words, ISO_LENGTH(words));
}

const Token *iso_parser_identifier(Parser *parser, const char *what)
{
    if (iso_token_is_reserved(parser->token))
        iso_token_fail(parser->token, "expected %s, found the keyword %s; as a name it needs `backticks`",
                       what, parser->token->text);
    iso_parser_name(parser, what);
    return parser->token - 1;
}

const Token *iso_parser_alias(Parser *parser)
{
    static const char *const clauses[] = {"MATCH_RECOGNIZE", "MINUS",   "PARTITION", "PIVOT",
                                          "TABLESAMPLE",     "UNPIVOT", "SET"};
    const Token *token = parser->token;

    if (iso_parser_accept(parser, "AS"))
        return parser->token->kind == TOKEN_STRING ? parser->token++
                                                   : iso_parser_identifier(parser, "a name");
    if ((token->kind != TOKEN_WORD && token->kind != TOKEN_QUOTED) || iso_token_is_reserved(token) ||
        sees_any(token, clauses, ISO_LENGTH(clauses)))
        return NULL;
    return parser->token++;
}

NameList iso_parser_names(Parser *parser)
{
    NameList names = {0};

    iso_parser_expect(parser, "(");
    do
        ISO_APPEND(names, iso_parser_identifier(parser, "a column's name"));
    while (iso_parser_accept(parser, ","));
    iso_parser_expect(parser, ")");
    return names;
}

NameList iso_parser_path(Parser *parser, const char *what)
{
    const size_t most_parts = 3;
    NameList path = {0};

    do
        ISO_APPEND(path, iso_parser_identifier(parser, what));
    while (path.count < most_parts && iso_parser_accept(parser, "."));
    return path;
}

const char *iso_parser_text(Parser *parser, const char *what)
{
    if (parser->token->kind != TOKEN_STRING && !iso_parser_sees(parser->token, "U&"))
        iso_parser_fail(parser, what);

    Text text = iso_parser_string(parser)->value.cell.text;
    return iso_format("%.*s", (int)text.length, text.length ? text.bytes : "");
}

void iso_parser_comment(Parser *parser)
{
    if (iso_parser_accept(parser, "COMMENT"))
        iso_parser_text(parser, "the comment in single quotes");
}

OptionList iso_parser_options(Parser *parser)
{
    OptionList options = {0};

    iso_parser_expect(parser, "(");
    while (!iso_parser_accept(parser, ")")) {
        if (options.count && !iso_parser_accept(parser, ","))
            iso_parser_fail(parser, "a comma or )");

        TableOption option = {.place = iso_token_place(parser->token)};
        option.key = iso_parser_text(parser, "an option's name in single quotes");
        iso_parser_expect(parser, "=");
        option.value = iso_parser_text(parser, "the option's value in single quotes");
        ISO_APPEND(options, option);
    }
    return options;
}

/* Any hint but OPTIONS only advises Flink's planner. */
static void skip_hint(Parser *parser)
{
    const Token *name = iso_parser_identifier(parser, "a hint");

    iso_session_warn("%s: the hint %s has no effect", iso_token_place(name), name->text);
    if (!iso_parser_accept(parser, "("))
        return;
    while (parser->token->kind != TOKEN_END && !iso_parser_sees(parser->token, ")"))
        parser->token++;
    iso_parser_expect(parser, ")");
}

OptionList iso_parser_hints(Parser *parser)
{
    OptionList options = {0};

    if (!iso_parser_accept(parser, "/*+"))
        return options;
    do {
        if (!iso_parser_accept(parser, "OPTIONS")) {
            skip_hint(parser);
            continue;
        }

        OptionList more = iso_parser_options(parser);
        for (size_t i = 0; i < more.count; i++)
            ISO_APPEND(options, more.items[i]);
    } while (iso_parser_accept(parser, ","));
    iso_parser_expect(parser, "*/");
    return options;
}
