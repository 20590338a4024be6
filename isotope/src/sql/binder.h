/* The steps from a parsed query to a node. They recur as queries nest. A query's node has its columns from
 * FIRST_COLUMN on, each with a name. */
#pragma once

#include "io/external.h"
#include "sql/grammar.h"
#include "sql/scope.h"

/* query.c. With `shows`, the order of its rows reaches the user. */
const Node *iso_query_bind(const Context *around, const Query *query, bool shows);

/* The same rows under other names, unless there are none. */
const Node *iso_query_rename(const Node *node, NameList names);

/* Gives columns of the same name a number each, as Flink does. */
const Node *iso_query_number_twins(const Node *node);

/* select.c. Both apply the query's ORDER BY and LIMIT. */
const Node *iso_select_bind(const Context *context, const Query *query, bool shows);
const Node *iso_select_all(const Context *context, const Query *query, const Node *rows, bool shows);

/* from.c */
Relation iso_from_bind(const Context *context, const From *from);

/* scan.c */
Relation iso_scan_bind(const Context *context, const From *from);
ExternalTable *iso_table_external(const CatalogEntry *entry, OptionList hints);

/* group.c. The scope after the query's aggregation; `rows` itself if it has none. */
RowScope *iso_group_bind(RowScope *rows, const Query *query);

/* expression.c */
RowScope *iso_row_scope(const Context *context, Relation rows);
Expr *iso_row_scope_special(Scope *base, Syntax *syntax);
void iso_syntax_conjuncts(Syntax *condition, SyntaxList *conjuncts);
bool iso_syntax_has_subquery(Syntax *syntax);

/* Keeps the rows of the scope's node for which all the conditions hold. */
void iso_scope_filter(RowScope *scope, SyntaxList conditions);

/* subquery.c. Both replace the scope's node. The second is false if the condition is no test of a subquery.
 */
Expr *iso_subquery_value(RowScope *scope, Syntax *subquery);
bool iso_subquery_filter(RowScope *scope, Syntax *condition);
