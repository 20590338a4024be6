/* Finds columns by name, and binds the expressions that name them. */
#include <string.h>

#include "plan/build.h"

ColumnList iso_visible_columns(const Operator *op)
{
    ColumnList visible = {0};
    for (size_t i = 0; i < op->columns.count; i++) {
        int column = (int)((i + FIRST_COLUMN) % op->columns.count);
        if (op->columns.items[column].name)
            ISO_APPEND(visible, column);
    }
    return visible;
}

static int count_matches(const Operator *op, const char *qualifier, const char *name, int *found)
{
    int matches = 0;
    for (int c = 0; c < (int)op->columns.count; c++) {
        const Column *column = &op->columns.items[c];
        if (column->name && strcmp(column->name, name) == 0 &&
            (!qualifier || (column->side && strcmp(column->side, qualifier) == 0))) {
            *found = c;
            matches++;
        }
    }
    return matches;
}

const char *iso_column_label(const Operator *op, int column)
{
    const Column *named = &op->columns.items[column];
    int other;
    return named->side && count_matches(op, NULL, named->name, &other) > 1
               ? iso_format("%s.%s", named->side, named->name)
               : named->name;
}

int iso_column_find(const Operator *op, const char *qualifier, const char *name)
{
    int found = -1, matches = count_matches(op, qualifier, name, &found);
    if (matches == 1)
        return found;
    const char *written = qualifier ? iso_format("%s.%s", qualifier, name) : name;
    if (matches > 1)
        iso_raise(ISO_ERROR_PLAN, "several columns are called \"%s\"; %s", written,
                  qualifier ? "rename one with a <Map> before the join"
                            : iso_format("write left.%s or right.%s", name, name));
    ColumnList visible = iso_visible_columns(op);
    NameList names = {0};
    Buffer listed = {0};
    iso_buffer_printf(&listed, "%s", visible.count ? "" : "none");
    for (size_t i = 0; i < visible.count; i++) {
        const Column *column = &op->columns.items[visible.items[i]];
        ISO_APPEND(names, qualifier && column->side ? iso_format("%s.%s", column->side, column->name)
                                                    : column->name);
        iso_buffer_printf(&listed, "%s%s", i ? ", " : "", names.items[i]);
    }
    iso_raise(ISO_ERROR_PLAN, "unknown column \"%s\"%s (the columns here: %s)", written,
              iso_hint(written, names.items, names.count), listed.bytes);
}

int iso_column_named(const Operator *op, const char *name)
{
    int found;
    if (count_matches(op, NULL, name, &found) == 1)
        return found;
    if (name[0] != '`' && strpbrk(name, "(),+*/"))
        iso_raise(
            ISO_ERROR_PLAN,
            "\"%s\" is not a column; list names one by one, and compute any other value in a <Map> first",
            name);
    if (!strpbrk(name, ".`"))
        return iso_column_find(op, NULL, name);
    const Syntax *syntax = iso_parse_expression(name);
    return syntax->kind == SYNTAX_COLUMN ? iso_column_find(op, syntax->qualifier, syntax->name)
                                         : iso_column_find(op, NULL, name);
}

Expr *iso_column_expr(const Operator *op, int column)
{
    Expr *expr = iso_expr_column(column, op->columns.items[column].type);
    expr->name = op->columns.items[column].name;
    return expr;
}

/* As in Flink, window_time is the last millisecond of a window. */
static Expr *resolve(Scope *scope, const char *qualifier, const char *name)
{
    const Operator *op = ((OperatorScope *)scope)->op;
    int found;
    if (strcmp(name, "window_time") == 0 && count_matches(op, qualifier, name, &found) == 0 &&
        count_matches(op, qualifier, "window_end", &found) == 1)
        return iso_expr_shift(iso_column_expr(op, found), -1);
    return iso_column_expr(op, iso_column_find(op, qualifier, name));
}

OperatorScope iso_scope_of(const Operator *op)
{
    return (OperatorScope){{.column = resolve}, op};
}

Expr *iso_bind_text(const Element *element, const char *property, const char *text, Scope *scope)
{
    iso_error_place(iso_format("%s, %s \"%.200s\"", element->place, property, text));
    scope->label = property;
    Expr *expr = iso_expr_bind(iso_parse_expression(text), scope);
    iso_error_place(element->place);
    return expr;
}

Expr *iso_bind_property(const Element *element, const char *property, const Operator *input)
{
    OperatorScope scope = iso_scope_of(input);
    return iso_bind_text(element, property, iso_property_text(element->json, property, NULL), &scope.base);
}

void iso_bind_select(const Element *element, Scope *scope, Operator *project)
{
    int first = (int)project->columns.count;
    for (size_t i = 0; i < iso_property_length(element->json, "select"); i++) {
        Json *item = iso_property_item(element->json, "select", i);
        iso_property_check(item, "an item of select", KEYS("name", "expression"));
        const char *name = iso_property_text(item, "name", NULL);
        Expr *expr = iso_bind_text(element, iso_format("select.%s", name),
                                   iso_property_text(item, "expression", NULL), scope);
        for (int earlier; count_matches(project, NULL, name, &earlier) > 0;) {
            if (earlier >= first)
                iso_raise(ISO_ERROR_PLAN, "select has \"%s\" twice", name);
            project->columns.items[earlier].name = NULL;
        }
        iso_project_add(element, project, name, expr);
    }
}
