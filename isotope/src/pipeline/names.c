/* Finds columns by name, and binds the expressions that name them. */
#include <string.h>

#include "base/buffer.h"
#include "pipeline/element.h"

int iso_column_find(const Columns *columns, const char *qualifier, const char *name)
{
    int found = -1, matches = iso_column_matches(columns, qualifier, name, &found);
    if (matches == 1)
        return found;
    const char *written = qualifier ? iso_format("%s.%s", qualifier, name) : name;
    if (matches > 1)
        iso_raise(ISO_ERROR_PLAN, "several columns are called \"%s\"; %s", written,
                  qualifier ? "rename one with a <Map> before the join"
                            : iso_format("write left.%s or right.%s", name, name));
    ColumnList visible = iso_visible_columns(columns);
    NameList names = {0};
    Buffer listed = {0};
    iso_buffer_printf(&listed, "%s", visible.count ? "" : "none");
    for (size_t i = 0; i < visible.count; i++) {
        const Column *column = &columns->items[visible.items[i]];
        ISO_APPEND(names, qualifier && column->side ? iso_format("%s.%s", column->side, column->name)
                                                    : column->name);
        iso_buffer_printf(&listed, "%s%s", i ? ", " : "", names.items[i]);
    }
    iso_raise(ISO_ERROR_PLAN, "unknown column \"%s\"%s (the columns here: %s)", written,
              iso_hint(written, names.items, names.count), listed.bytes);
}

int iso_column_named(const Columns *columns, const char *name)
{
    int found;
    if (iso_column_matches(columns, NULL, name, &found) == 1)
        return found;
    if (name[0] != '`' && strpbrk(name, "(),+*/"))
        iso_raise(
            ISO_ERROR_PLAN,
            "\"%s\" is not a column; list names one by one, and compute any other value in a <Map> first",
            name);
    if (!strpbrk(name, ".`"))
        return iso_column_find(columns, NULL, name);
    const Syntax *syntax = iso_parse_expression(name);
    return syntax->kind == SYNTAX_COLUMN ? iso_column_find(columns, syntax->qualifier, syntax->name)
                                         : iso_column_find(columns, NULL, name);
}

/* As in Flink, window_time is the last millisecond of a window. */
static Expr *resolve(Scope *scope, const char *qualifier, const char *name)
{
    const Columns *columns = ((ColumnScope *)scope)->columns;
    int found;
    if (strcmp(name, "window_time") == 0 && iso_column_matches(columns, qualifier, name, &found) == 0 &&
        iso_column_matches(columns, qualifier, "window_end", &found) == 1)
        return iso_expr_shift(iso_column_expr(columns, found), -1);
    if (qualifier && !iso_column_matches(columns, qualifier, name, &found) &&
        iso_column_matches(columns, NULL, qualifier, &found) && columns->items[found].type.kind == TYPE_ROW)
        return iso_expr_field(resolve(scope, NULL, qualifier), name);
    return iso_column_expr(columns, iso_column_find(columns, qualifier, name));
}

ColumnScope iso_scope_of(const Columns *columns)
{
    return (ColumnScope){{.column = resolve}, columns};
}

Expr *iso_bind_text(const Element *element, const char *property, const char *text, Scope *scope)
{
    iso_error_place(iso_format("%s, %s \"%.200s\"", element->place, property, text));
    scope->label = property;
    Expr *expr = iso_expr_bind(iso_parse_expression(text), scope);
    iso_error_place(element->place);
    return expr;
}

Expr *iso_bind_property(const Element *element, const char *property, const Columns *columns)
{
    ColumnScope scope = iso_scope_of(columns);
    return iso_bind_text(element, property, iso_property_text(element->json, property, NULL), &scope.base);
}

void iso_bind_select(const Element *element, Scope *scope, ProjectNode *project)
{
    size_t first = project->outputs.count;
    for (size_t i = 0; i < iso_property_length(element->json, "select"); i++) {
        Json *item = iso_property_item(element->json, "select", i);
        iso_property_check(item, "an item of select", KEYS("name", "expression"));
        const char *name = iso_property_text(item, "name", NULL);
        Expr *expr = iso_bind_text(element, iso_format("select.%s", name),
                                   iso_property_text(item, "expression", NULL), scope);
        for (size_t earlier = 0; earlier < project->outputs.count; earlier++) {
            if (!project->outputs.items[earlier].name ||
                strcmp(project->outputs.items[earlier].name, name) != 0)
                continue;
            if (earlier >= first)
                iso_raise(ISO_ERROR_PLAN, "select has \"%s\" twice", name);
            project->outputs.items[earlier].name = NULL;
        }
        iso_project_add(project, name, expr);
    }
}
