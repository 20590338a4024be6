/* Finds columns by their names: in a query's own rows, and then in those of the queries around it. */
#include "sql/scope.h"

#include <assert.h>

#include "common/suggest.h"

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

Relation iso_relation_of(const Node *node, const char *table)
{
    Relation relation = {.node = node};

    for (int c = FIRST_COLUMN; c < iso_node_width(node); c++)
        if (node->columns.items[c].name)
            ISO_APPEND(relation.attributes, (NamedColumn){table, node->columns.items[c].name, .column = c});
    return relation;
}

const Node *iso_relation_table(const Relation *relation, const char *place)
{
    ProjectNode *project = iso_project_begin(place, relation->node, FIRST_COLUMN);

    for (size_t i = 0; i < relation->attributes.count; i++) {
        NamedColumn attribute = relation->attributes.items[i];

        if (!attribute.merged)
            iso_project_add(project, attribute.name, iso_node_column(relation->node, attribute.column));
    }
    return iso_node_finish(project);
}

static Expr *regrouped(RowScope *scope, Expr *expr)
{
    return expr && scope->regroup ? scope->regroup(scope, expr) : expr;
}

static Expr *value_of(const RowScope *scope, const NamedColumn *attribute)
{
    Expr *value = iso_node_column(scope->rows.node, attribute->column);

    value->name = attribute->name;
    return value;
}

Expr *iso_scope_attribute(RowScope *scope, const NamedColumn *attribute)
{
    return regrouped(scope, value_of(scope, attribute));
}

static _Noreturn void raise_ambiguous(const char *name)
{
    iso_raise(ISO_ERROR_PLAN, "\"%s\" is ambiguous: several columns have that name", name);
}

static Expr *find_attribute(const RowScope *scope, const char *table, const char *name, bool by_origin)
{
    const NamedColumn *found = NULL;

    for (size_t i = 0; i < scope->rows.attributes.count; i++) {
        const NamedColumn *attribute = &scope->rows.attributes.items[i];

        if (!same(attribute->name, name) ||
            (table ? !same(by_origin ? attribute->origin : attribute->table, table) : attribute->merged))
            continue;
        if (found)
            raise_ambiguous(name);
        found = attribute;
    }
    return found ? value_of(scope, found) : NULL;
}

/* As in Flink, a ROW's field needs no qualifier if no column has its name. */
static Expr *find_field(const RowScope *scope, const char *table, const char *name)
{
    Expr *found = NULL;

    for (size_t i = 0; i < scope->rows.attributes.count; i++) {
        const NamedColumn *attribute = &scope->rows.attributes.items[i];
        Type type = scope->rows.node->columns.items[attribute->column].type;

        if (type.kind != TYPE_ROW || iso_type_find_field(type, name) < 0 ||
            (table ? !same(attribute->table, table) : attribute->merged))
            continue;
        if (found)
            raise_ambiguous(name);
        found = iso_expr_field(value_of(scope, attribute), name);
    }
    return found;
}

bool iso_scope_has_table(const RowScope *scope, const char *table)
{
    for (size_t i = 0; i < scope->rows.attributes.count; i++)
        if (same(scope->rows.attributes.items[i].table, table))
            return true;
    return false;
}

Expr *iso_scope_alias(const RowScope *scope, const char *name)
{
    Expr *found = NULL;

    for (size_t i = 0; i < scope->aliases.count; i++) {
        Projection alias = scope->aliases.items[i];

        if (same(alias.name, name) && found && iso_expr_digest(found) != iso_expr_digest(alias.expr))
            raise_ambiguous(name);
        found = same(alias.name, name) ? alias.expr : found;
    }
    return found;
}

static Expr *find_here(RowScope *scope, const char *qualifier, const char *name)
{
    Expr *found = qualifier ? NULL : iso_scope_alias(scope, name);

    if (found)
        return found;
    found = find_attribute(scope, qualifier, name, false);
    found = found ? found : find_field(scope, qualifier, name);
    if (!found && qualifier) {
        Expr *row = find_attribute(scope, NULL, qualifier, false);

        row = row ? row : find_field(scope, NULL, qualifier);
        found = row && row->type.kind == TYPE_ROW ? iso_expr_field(row, name) : NULL;
    }
    return regrouped(scope, found);
}

static Expr *export_column(Expr *part, void *scope)
{
    if (part->kind != EXPR_COLUMN)
        return NULL;

    Expr *outer = ISO_NEW(Expr);
    *outer = (Expr){EXPR_OUTER, part->type, part->column, .name = part->name, .data = scope};
    return outer;
}

Expr *iso_scope_export(const RowScope *scope, Expr *expr)
{
    return iso_expr_replace(expr, export_column, (void *)scope);
}

Expr *iso_scope_find(RowScope *scope, const char *qualifier, const char *name)
{
    assert(scope);
    for (RowScope *each = scope; each; each = each->context->outer) {
        Expr *found = find_here(each, qualifier, name);

        if (found)
            return each == scope ? found : iso_scope_export(each, found);
        if (qualifier && iso_scope_has_table(each, qualifier))
            return NULL;
    }
    return qualifier ? regrouped(scope, find_attribute(scope, qualifier, name, true)) : NULL;
}

static _Noreturn void raise_unknown(const RowScope *scope, const char *qualifier, const char *name)
{
    bool is_table = !qualifier;

    for (const RowScope *each = scope; each && !is_table; each = each->context->outer)
        is_table = iso_scope_has_table(each, qualifier);

    Suggestion suggestion = {.typed = is_table ? name : qualifier};
    for (const RowScope *each = scope; each; each = each->context->outer) {
        for (size_t i = 0; i < each->rows.attributes.count; i++) {
            NamedColumn attribute = each->rows.attributes.items[i];

            if (is_table ? !qualifier || same(attribute.table, qualifier) : attribute.table != NULL)
                common_suggest_offer(&suggestion, is_table ? attribute.name : attribute.table);
        }
    }
    iso_raise(ISO_ERROR_PLAN, "unknown %s \"%s\"%s%s", is_table ? "column" : "table or ROW", suggestion.typed,
              is_table && qualifier ? iso_format(" in \"%s\"", qualifier) : "",
              suggestion.best ? iso_format("; did you mean \"%s\"?", suggestion.best) : "");
}

static Expr *bind_column(Scope *scope, const char *qualifier, const char *name)
{
    Expr *found = iso_scope_find((RowScope *)scope, qualifier, name);

    if (!found)
        raise_unknown((RowScope *)scope, qualifier, name);
    return found;
}

RowScope *iso_scope_new(const Context *context, Relation rows)
{
    RowScope *scope = ISO_NEW(RowScope);

    *scope = (RowScope){{.column = bind_column}, context, rows, .node = rows.node};
    return scope;
}
