/* Runs through a script's statements, and gathers its queries into jobs. */
#include "sql/script.h"

#include "sql/definitions.h"
#include "sql/functions.h"
#include "sql/grammar.h"

typedef struct {
    Parser parser;
    Session *session;
    LogicalPlan *plan;
    Catalog catalog;
    ScriptSettings settings;
    Context context;

    bool endless; /* the last job never ends */
} Script;

static const Context *context_of(Script *script)
{
    script->context.space = script->catalog.current;
    return &script->context;
}

/* A statement waits for those before it to end. After one that never does, it runs beside it. */
static void add_job(Script *script, const Token *token, NodeList sinks)
{
    LogicalPlan *plan = script->plan;

    if (script->endless && script->settings.waits)
        iso_token_fail(token,
                       "with 'table.dml-sync' this would never run, since an earlier statement never ends");
    if (!script->endless) {
        Session *session = iso_copy_items(script->session, sizeof *session);

        ISO_OWN(session->settings);
        ISO_APPEND(plan->jobs, (LogicalJob){.session = session});
    }
    for (size_t i = 0; i < sinks.count; i++) {
        ISO_APPEND(plan->jobs.items[plan->jobs.count - 1].sinks, sinks.items[i]);
        script->endless |= !sinks.items[i]->bounded;
    }
    plan->name = script->settings.name ? script->settings.name : plan->name;
    plan->parallelism =
        (int)(script->settings.parallelism > INT32_MAX ? INT32_MAX : script->settings.parallelism);
    plan->checkpoint_ms = script->settings.checkpoint_ms;
}

/* Before binding, whose complaint about half a statement would mislead. */
static void expect_end(const Parser *parser)
{
    if (parser->token->kind != TOKEN_END && !iso_parser_sees(parser->token, ";"))
        iso_parser_fail(parser, "the end of the statement");
}

static const Node *parse_insert(Script *script)
{
    Insert insert = iso_parser_insert(&script->parser, &script->catalog);

    expect_end(&script->parser);
    return iso_insert_bind(context_of(script), &insert);
}

static void parse_statement_set(Script *script, NodeList *sinks)
{
    while (!sinks->count || !iso_parser_accept(&script->parser, "END")) {
        if (!iso_parser_sees(script->parser.token, "INSERT"))
            iso_parser_fail(&script->parser, sinks->count ? "INSERT or END" : "INSERT");
        ISO_APPEND(*sinks, parse_insert(script));
        iso_parser_expect(&script->parser, ";");
    }
}

/* These only print something in Flink's client, or load Java. */
static bool skip_statement(Parser *parser)
{
    static const char *const idle[] = {"SHOW", "DESCRIBE", "DESC", "EXPLAIN", "ADD JAR", "REMOVE JAR"};

    for (size_t i = 0; i < ISO_LENGTH(idle); i++) {
        const Token *token = parser->token;

        if (!iso_parser_accept(parser, idle[i]))
            continue;
        iso_session_warn("%s: %s has no effect", iso_token_place(token), idle[i]);
        for (bool in_set = false;
             parser->token->kind != TOKEN_END && (in_set || !iso_parser_sees(parser->token, ";"));
             parser->token++)
            in_set = in_set ? !iso_parser_sees(parser->token - 1, "; END")
                            : iso_parser_sees(parser->token, "SET BEGIN");
        return true;
    }
    return false;
}

static _Noreturn void refuse_statement(const Parser *parser)
{
    static const char *const known[] = {"ALTER",  "ANALYZE", "CALL",   "COMPILE", "CREATE", "DELETE",
                                        "DROP",   "EXECUTE", "LOAD",   "MERGE",   "STOP",   "TRUNCATE",
                                        "UNLOAD", "UPDATE",  "UPSERT", "USE"};
    const Token *token = parser->token;

    for (size_t i = 0; i < ISO_LENGTH(known); i++)
        if (iso_parser_sees(token, known[i]))
            iso_token_fail(token, "the statement %s %s is not supported", known[i], token[1].text);
    iso_parser_fail(parser, "a statement");
}

static void parse_statement(Script *script)
{
    Parser *parser = &script->parser;
    const Token *token = parser->token;
    NodeList sinks = {0};
    Insert insert = {0};

    iso_token_point(token);
    if (iso_parser_accept(parser, "EXECUTE STATEMENT SET BEGIN") ||
        iso_parser_accept(parser, "BEGIN STATEMENT SET ;")) {
        parse_statement_set(script, &sinks);
    } else if (iso_parser_sees(token, "INSERT") || iso_parser_sees(token, "EXECUTE INSERT")) {
        iso_parser_accept(parser, "EXECUTE");
        ISO_APPEND(sinks, parse_insert(script));
    } else if (iso_script_grammar.starts_query(token)) {
        const Query *query = iso_parser_query(parser);

        expect_end(parser);
        ISO_APPEND(sinks, iso_result_bind(context_of(script), query));
    } else if (iso_function_statement(parser, script->session)) {
        script->catalog.version++;
    } else if (!iso_definition_statement(parser, context_of(script), &insert) &&
               !iso_settings_statement(parser, script->session, &script->settings) &&
               !skip_statement(parser)) {
        refuse_statement(parser);
    }
    expect_end(parser);
    if (insert.query)
        ISO_APPEND(sinks, iso_insert_bind(context_of(script), &insert));
    if (sinks.count)
        add_job(script, token, sinks);
}

void iso_script_build(const char *path, Text text, const ScriptParams *params, Session *session,
                      LogicalPlan *plan)
{
    Script *script = ISO_NEW(Script);
    Parser *parser = &script->parser;

    *session = (Session){.sql = true, .zone_name = "UTC"};
    iso_session_use(session);
    *script = (Script){{iso_script_lex(path, text, params, plan), .script = &iso_script_grammar},
                       session,
                       plan,
                       .context = {&script->catalog, &script->settings, .rewriter = iso_rewriter_new()}};

    iso_catalog_open(&script->catalog);
    plan->name = plan->name ? plan->name : iso_format("%s", basename(path));
    while (parser->token->kind != TOKEN_END) {
        if (!iso_parser_accept(parser, ";"))
            parse_statement(script);
    }
    iso_error_place(NULL);
    if (!plan->jobs.count)
        iso_raise(ISO_ERROR_PLAN, "%s: the script has no SELECT and no INSERT, so nothing would run", path);
}
