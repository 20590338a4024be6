/* All of a script's functions share one namespace, and last as long as the script. */
#include "sql/functions.h"

#include "expr/function_table.h"
#include "expr/user_function.h"
#include "plan/measure.h"
#include "sql/grammar.h"

#define MOST_STATEMENTS 1000

/* What follows the identifier says where Flink finds its class. */
static const char *parse_definition(Parser *parser)
{
    iso_parser_expect(parser, "AS");

    const char *identifier = iso_parser_text(parser, "the function's class");
    if (iso_parser_accept(parser, "LANGUAGE"))
        iso_parser_name(parser, "a language");
    if (iso_parser_accept(parser, "USING")) {
        iso_session_warn("%s: USING has no effect", iso_token_place(parser->token - 1));
        do {
            iso_parser_name(parser, "JAR");
            iso_parser_text(parser, "a path");
        } while (iso_parser_accept(parser, ","));
    }
    return identifier;
}

static void check_count(const Token *token, const Session *session)
{
    int count = 0;

    for (const UserFunction *user = session->functions; user; user = user->earlier)
        count++;
    if (count >= MOST_STATEMENTS)
        iso_token_fail(token, "the script creates and drops more than %d functions", MOST_STATEMENTS);
}

bool iso_function_statement(Parser *parser, Session *session)
{
    Parser rest = *parser;
    bool creates = iso_parser_accept(&rest, "CREATE");

    if (!creates && !iso_parser_accept(&rest, "DROP"))
        return false;
    iso_parser_accept(&rest, "TEMPORARY");
    iso_parser_accept(&rest, "SYSTEM");
    if (!iso_parser_accept(&rest, "FUNCTION"))
        return false;
    *parser = rest;

    bool lenient = iso_parser_accept(parser, creates ? "IF NOT EXISTS" : "IF EXISTS");
    NameList path = iso_parser_path(parser, "the function's name");
    const Token *token = path.items[path.count - 1];
    const char *name = iso_parser_upper_case(token->text),
               *identifier = creates ? parse_definition(parser) : NULL;
    bool done = creates == (iso_user_function_find(name) != NULL);

    if (done && !lenient)
        iso_token_fail(token, creates ? "the function \"%s\" exists already" : "there is no function \"%s\"",
                       token->text);
    if (creates && (iso_function_built_in(name) || iso_is_aggregate_function(name)))
        iso_token_fail(token, "%s is built in, and replacing it is not supported", name);
    check_count(token, session);
    iso_token_point(token);
    session->functions = done ? session->functions : iso_user_function_new(name, identifier);
    return true;
}
