/* Parses and binds MATCH_RECOGNIZE. */
#include "sql/match.h"

const MatchSpec *iso_match_parse(Parser *parser)
{
    iso_token_fail(parser->token, "MATCH_RECOGNIZE is not supported");
}

const Node *iso_match_bind(const MatchSpec *spec, const Node *input, Scope *scope)
{
    (void)spec, (void)scope;
    return input;
}
