/* Binds what follows FROM. */
#include "plan/source.h"
#include "plan/unnest.h"
#include "rewrite/decorrelate.h"
#include "sql/binder.h"
#include "sql/match.h"
#include "sql/temporal.h"
#include "sql/window.h"

static void apply_aliases(Relation *relation, const From *from)
{
    size_t count = 0;

    if (!from->alias)
        return;
    for (size_t i = 0; i < relation->attributes.count; i++) {
        NamedColumn attribute = relation->attributes.items[i];

        if (attribute.merged)
            continue;
        attribute.table = from->alias->text;
        attribute.name =
            count < from->column_aliases.count ? from->column_aliases.items[count]->text : attribute.name;
        relation->attributes.items[count++] = attribute;
    }
    relation->attributes.count = count;
    if (from->column_aliases.count && from->column_aliases.count != count)
        iso_token_fail(from->alias, "\"%s\" has %zu columns, but %zu names for them", from->alias->text,
                       count, from->column_aliases.count);
}

static Relation bind_subquery(const Context *context, const From *from)
{
    Relation relation = iso_relation_of(iso_query_bind(context, from->query, false), NULL);
    const Select *select = &from->query->select;

    for (size_t i = 0; !from->alias && i < select->items.count && !select->items.items[i].value->star; i++)
        relation.attributes.items[i].origin = select->items.items[i].value->qualifier;
    return relation;
}

/* The scope of a table with nothing but its own columns. */
static RowScope *bind_input(const Context *context, const From *from)
{
    Relation relation = iso_from_bind(context, from);

    return iso_row_scope(
        context, iso_relation_of(iso_relation_table(&relation, iso_token_place(from->token)),
                                 relation.attributes.count ? relation.attributes.items[0].table : NULL));
}

static Relation bind_function(const Context *context, const From *from)
{
    RowScope *scope = NULL;

    for (size_t i = 0; !scope && i < from->call.arguments.count; i++)
        if (from->call.arguments.items[i].table)
            scope = bind_input(context, from->call.arguments.items[i].table);
    iso_token_point(from->token);
    return iso_relation_of(
        iso_window_function_bind(&from->call, scope ? scope->node : NULL,
                                 &(scope ? scope : iso_row_scope(context, (Relation){0}))->base),
        NULL);
}

static Relation bind_match(const Context *context, const From *from)
{
    RowScope *scope = bind_input(context, from->left);

    iso_token_point(from->token);
    return iso_relation_of(iso_match_bind(from->match, scope->node, &scope->base), NULL);
}

/* The columns that it adds to the scope's. As in Flink, an element that is a ROW gives its fields. */
static Relation bind_unnest(RowScope *scope, const From *from, bool keeps_empty)
{
    const char *place = iso_token_place(from->token);
    Expr *collection = iso_expr_bind(from->collection, &scope->base);
    int first = iso_node_width(scope->node);

    if (!iso_type_is_nested(collection->type) || collection->type.kind == TYPE_ROW)
        iso_token_fail(from->token, "UNNEST takes an ARRAY, a MAP or a MULTISET, not %s",
                       iso_type_name(collection->type));

    const Node *unnest = iso_unnest_new(place, scope->node, collection, keeps_empty);
    ProjectNode *project = iso_project_begin(place, unnest, first);
    Expr *element = iso_node_column(unnest, first);
    if (collection->type.kind == TYPE_MAP) {
        iso_project_add(project, "KEY", element);
        iso_project_add(project, "VALUE", iso_node_column(unnest, first + 1));
    } else if (element->type.kind == TYPE_ROW && from->column_aliases.count != 1U + from->with_ordinality) {
        for (int f = 0; f < element->type.children->count; f++)
            iso_project_add(project, element->type.children->items[f].name,
                            iso_expr_field(element, element->type.children->items[f].name));
    } else if (element->type.kind == TYPE_ROW && element->type.children->count == 1) {
        iso_project_add(project, "EXPR$0", iso_expr_field(element, element->type.children->items[0].name));
    } else {
        iso_project_add(project, from->alias ? from->alias->text : "EXPR$0", element);
    }
    if (from->with_ordinality)
        iso_project_add(project, "ORDINALITY", iso_node_column(unnest, iso_node_width(unnest) - 1));

    Relation added = {.node = iso_node_finish(project)};
    for (int c = first; c < iso_node_width(added.node); c++)
        ISO_APPEND(added.attributes, (NamedColumn){NULL, added.node->columns.items[c].name, .column = c});
    apply_aliases(&added, from);
    return added;
}

static Relation side_by_side(const From *from, const Node *node, Relation left, Relation right, int distance)
{
    const char *checked = NULL;
    size_t own = left.attributes.count;

    left.node = node;
    ISO_OWN(left.attributes);
    for (size_t i = 0; i < right.attributes.count; i++) {
        NamedColumn attribute = right.attributes.items[i];

        for (size_t j = 0; attribute.table && attribute.table != checked && j < own; j++)
            if (left.attributes.items[j].table &&
                strcmp(left.attributes.items[j].table, attribute.table) == 0)
                iso_token_fail(from->right->token, "two tables here are named \"%s\"; give one an alias",
                               attribute.table);
        checked = attribute.table;
        attribute.column += distance;
        ISO_APPEND(left.attributes, attribute);
    }
    return left;
}

static Expr *bind_condition(RowScope *scope, Syntax *condition)
{
    if (!condition)
        return NULL;
    if (iso_syntax_has_subquery(condition))
        iso_token_fail(
            condition->token,
            "a subquery in the condition of a FULL, a LATERAL outer or a temporal join is not supported");

    Expr *value = iso_expr_bind(condition, &scope->base);
    iso_token_point(condition->token);
    value = iso_expr_condition(value);
    return value->kind == EXPR_CONSTANT && value->value.cell.integer ? NULL : value;
}

static Relation filter_pairs(const Context *context, Relation pairs, Syntax *condition)
{
    RowScope *scope = iso_row_scope(context, pairs);
    SyntaxList conjuncts = {0};

    scope->takes_subqueries = true;
    iso_syntax_conjuncts(condition, &conjuncts);
    iso_scope_filter(scope, conjuncts);
    pairs.node = scope->node;
    return pairs;
}

/* Without a node if it needs a join: a LEFT one with a condition does. */
static Relation join_unnest(const Context *context, const From *from, Relation left)
{
    if (from->join > JOIN_LEFT || from->natural || from->using.count)
        iso_token_fail(from->token,
                       "UNNEST joins only by a comma, CROSS JOIN, JOIN ... ON or LEFT JOIN ... ON");

    Relation added = bind_unnest(iso_row_scope(context, left), from->right, from->join == JOIN_LEFT),
             pairs = side_by_side(from, added.node, left, added, 0);
    if (from->join == JOIN_INNER)
        return filter_pairs(context, pairs, from->condition);
    return bind_condition(iso_row_scope(context, pairs), from->condition) ? (Relation){0} : pairs;
}

/* A LEFT or a RIGHT join whose condition has a subquery. That filters the padded side, for each row of the
 * other. */
static Relation join_filtered(const Context *context, const From *from, Relation left, Relation right)
{
    bool keeps_left = from->join == JOIN_LEFT;
    RowScope *kept = iso_row_scope(context, keeps_left ? left : right);
    Context inside = *context;

    inside.outer = kept;

    const Node *padded = filter_pairs(&inside, keeps_left ? right : left, from->condition).node;
    const Node *node =
        iso_dependent_join(iso_token_place(from->token), JOIN_LEFT, kept->node, padded, kept, NULL);
    int distance = iso_node_width(kept->node) - FIRST_COLUMN;
    Relation pairs = side_by_side(from, node, left, right, keeps_left ? distance : 0);
    for (size_t i = 0; !keeps_left && i < left.attributes.count; i++)
        pairs.attributes.items[i].column += distance;
    return pairs;
}

/* The one attribute from `first` up to `end` that has the name, or NULL. */
static NamedColumn *find_common(const From *from, Relation *pairs, size_t first, size_t end, const char *name)
{
    NamedColumn *found = NULL;

    for (size_t i = first; i < end; i++) {
        if (pairs->attributes.items[i].merged || strcmp(pairs->attributes.items[i].name, name) != 0)
            continue;
        if (found)
            iso_token_fail(from->token, "one side of the join has several columns \"%s\"", name);
        found = &pairs->attributes.items[i];
    }
    return found;
}

typedef struct {
    const char *name;
    int columns[2];
} CommonColumn;

typedef ISO_LIST(CommonColumn) CommonColumns;

/* The columns of USING or NATURAL. The first `middle` attributes are the left's. */
static CommonColumns take_common(const From *from, Relation *pairs, size_t middle)
{
    CommonColumns common = {0};

    for (size_t i = 0; i < (from->natural ? middle : from->using.count); i++) {
        const char *name = from->natural ? pairs->attributes.items[i].name : from->using.items[i]->text;
        NamedColumn *right = find_common(from, pairs, middle, pairs->attributes.count, name),
                    *left = right ? find_common(from, pairs, 0, middle, name) : NULL;

        if (!left && !from->natural)
            iso_token_fail(from->using.items[i], "USING needs a column \"%s\" on both sides", name);
        if (!left)
            continue;
        left->merged = right->merged = true;
        ISO_APPEND(common, (CommonColumn){name, {left->column, right->column}});
    }
    return common;
}

/* They stand first, once. */
static Relation merge_common(const From *from, Relation pairs, CommonColumns common)
{
    Relation merged = {.node = pairs.node};

    for (size_t i = 0; i < common.count; i++) {
        const int *columns = common.items[i].columns;
        int column =
            from->join != JOIN_FULL
                ? columns[from->join == JOIN_RIGHT]
                : iso_node_materialize(&merged.node, pairs.node->place,
                                       iso_expr_binary("COALESCE", iso_node_column(pairs.node, columns[LEFT]),
                                                       iso_node_column(pairs.node, columns[RIGHT])));

        ISO_APPEND(merged.attributes, (NamedColumn){NULL, common.items[i].name, .column = column});
    }
    for (size_t i = 0; i < pairs.attributes.count; i++)
        ISO_APPEND(merged.attributes, pairs.attributes.items[i]);
    return merged;
}

static Relation bind_item(const Context *context, const From *from);

static Relation bind_join(const Context *context, const From *from)
{
    const char *place = iso_token_place(from->token);
    Relation left = iso_from_bind(context, from->left);
    Relation unnested = from->right->kind == FROM_UNNEST ? join_unnest(context, from, left) : (Relation){0};

    if (unnested.node)
        return unnested;

    RowScope *left_scope = iso_row_scope(context, left);
    Context lateral = *context;
    lateral.outer = left_scope;
    lateral.in_expression = true;

    bool is_lateral = from->right->lateral || from->right->kind == FROM_UNNEST;
    bool has_subquery = !from->right->as_of && from->condition && iso_syntax_has_subquery(from->condition);
    Relation right = bind_item(is_lateral ? &lateral : context, from->right);
    if (has_subquery && !is_lateral && (from->join == JOIN_LEFT || from->join == JOIN_RIGHT))
        return join_filtered(context, from, left, right);

    Relation pairs = side_by_side(from, iso_join_new(place, from->join, left.node, right.node, NULL), left,
                                  right, iso_node_width(left.node) - FIRST_COLUMN);
    bool filters = from->join == JOIN_INNER && has_subquery;
    Expr *condition = filters ? NULL : bind_condition(iso_row_scope(context, pairs), from->condition);
    CommonColumns common = take_common(from, &pairs, left.attributes.count);

    iso_error_place(place);
    for (size_t i = 0; i < common.count; i++)
        condition = iso_expr_and(
            condition, iso_expr_binary("=", iso_node_column(pairs.node, common.items[i].columns[LEFT]),
                                       iso_node_column(pairs.node, common.items[i].columns[RIGHT])));
    if (from->right->as_of) {
        Expr *time = iso_expr_bind(from->right->as_of, &left_scope->base);

        iso_error_place(place);
        pairs.node = iso_temporal_bind(place, from->join, iso_rewrite_part(context->rewriter, left.node),
                                       right.node, time, condition);
    } else {
        pairs.node = iso_dependent_join(place, from->join, left.node, right.node, left_scope, condition);
    }
    pairs = merge_common(from, pairs, common);
    return filters ? filter_pairs(context, pairs, from->condition) : pairs;
}

static Relation bind_item(const Context *context, const From *from)
{
    if (from->kind == FROM_UNNEST)
        return bind_unnest(
            iso_row_scope(context, (Relation){.node = iso_source_one_row(iso_token_place(from->token))}),
            from, false);

    Relation relation = from->kind == FROM_TABLE      ? iso_scan_bind(context, from)
                        : from->kind == FROM_QUERY    ? bind_subquery(context, from)
                        : from->kind == FROM_JOIN     ? bind_join(context, from)
                        : from->kind == FROM_FUNCTION ? bind_function(context, from)
                                                      : bind_match(context, from);
    if (from->kind == FROM_TABLE || from->kind == FROM_QUERY)
        relation.node = iso_rewrite_part(context->rewriter, relation.node);
    apply_aliases(&relation, from);
    return relation;
}

Relation iso_from_bind(const Context *context, const From *from)
{
    if (from->as_of)
        iso_token_fail(from->token, "FOR SYSTEM_TIME AS OF is supported only on the right of a join");
    return bind_item(context, from);
}
