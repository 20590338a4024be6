/* Writes an expression in Flink SQL. It follows the text that the user wrote, so the types are Flink's own
 * and no constant is folded; what was bound to it only gives the columns, and the types of a few forms. */
#include <assert.h>
#include <string.h>

#include "export/view.h"
#include "plan/measure.h"

/* Shorthands such as BETWEEN repeat an operand, so nesting them doubles the text at each level. */
#define LONGEST_EXPRESSION ((size_t)1 << 20)

/* $0 is the first argument, #0 the same as a keyword, and @0 as a name. A form is for one number of
 * arguments. */
static const struct {
    const char *name;
    size_t arguments;
    const char *sql;
} forms[] = {
    {"NOT", 1, "(NOT $0)"},
    {"NEGATE", 1, "(- $0)"},
    {"IS NULL", 1, "($0 IS NULL)"},
    {"IS TRUE", 1, "($0 IS TRUE)"},
    {"LIKE", 3, "($0 LIKE $1 ESCAPE $2)"},
    {"POSITION", 2, "POSITION($0 IN $1)"},
    {"IF", 3, "CASE WHEN $0 THEN $1 ELSE $2 END"},
    {"EXTRACT", 2, "EXTRACT(#0 FROM $1)"},
    {"TIMESTAMPADD", 3, "TIMESTAMPADD(#0, $1, $2)"},
    {"TIMESTAMPDIFF", 3, "TIMESTAMPDIFF(#0, $1, $2)"},
    {"FLOOR TO", 2, "FLOOR($0 TO #1)"},
    {"CEIL TO", 2, "CEIL($0 TO #1)"},
    {"ITEM OF", 2, "$0[$1]"},
    {"ROW FIELD", 2, "($0).@1"},
    {"TO_TIMESTAMP_LTZ", 1, "CAST(TO_TIMESTAMP_LTZ($0, 3) AS TIMESTAMP(3))"},
    {"TO_TIMESTAMP_LTZ", 2, "CAST(TO_TIMESTAMP_LTZ($0, $1) AS TIMESTAMP(3))"},
    {"PROCTIME", 0, "CAST(PROCTIME() AS TIMESTAMP(3))"},
};

static const char *const infixes[] = {"+", "-",  "*", "/",  "%",   "||", "=",    "<>",
                                      "<", "<=", ">", ">=", "AND", "OR", "LIKE", "IS NOT DISTINCT FROM"};

static const Syntax *written(const Expr *expr);

/* For what nobody wrote: a conversion, a time that was moved, or a column that the plan has picked. */
static const Syntax *make_up(const Expr *expr)
{
    Syntax *syntax = ISO_NEW(Syntax);
    SyntaxKind kind = expr->kind == EXPR_COLUMN        ? SYNTAX_COLUMN
                      : expr->kind == EXPR_CONSTANT    ? SYNTAX_LITERAL
                      : iso_expr_is_call(expr, "CAST") ? SYNTAX_CAST
                                                       : SYNTAX_CALL;

    *syntax =
        (Syntax){kind, .name = expr->name, .type = expr->type, .value = expr->value, .bound = (Expr *)expr};
    for (int i = 0; i < expr->arg_count; i++)
        ISO_APPEND(syntax->args, (Syntax *)written(expr->args[i]));
    if (iso_expr_is_call(expr, "ROW FIELD")) {
        const char *field = expr->args[0]->type.children->items[expr->variant].name;

        ISO_APPEND(syntax->args, (Syntax *)make_up(iso_expr_constant(
                                     TYPE_OF(STRING), (Value){.cell.text = {field, strlen(field)}})));
    }
    return syntax;
}

static const Syntax *written(const Expr *expr)
{
    return expr->syntax ? expr->syntax : make_up(expr);
}

static const char *print(const View *view, const Syntax *syntax);

/* Flink takes no NULL without a type, joins only strings with ||, and adds no interval to a BIGINT. */
static const char *print_argument(const View *view, const Syntax *call, size_t position)
{
    const Expr *argument = call->args.items[position]->bound;
    if (argument->type.kind == TYPE_NULL) {
        bool is_converted = call->bound->kind == EXPR_CALL && strcmp(call->bound->name, call->name) == 0 &&
                            (size_t)call->bound->arg_count == call->args.count;
        return iso_sql_literal(is_converted ? call->bound->args[position]->type : argument->type, NULL_VALUE);
    }
    if (argument->type.kind != TYPE_STRING && strcmp(call->name, "||") == 0)
        return iso_format("CAST(%s AS STRING)", print(view, call->args.items[position]));
    if (argument->type.kind != TYPE_INTERVAL || call->bound->type.kind != TYPE_BIGINT)
        return print(view, call->args.items[position]);
    if (argument->kind == EXPR_CONSTANT)
        return iso_sql_literal(TYPE_OF(BIGINT), argument->value);
    return iso_sql_as_millis(
        iso_format("(TIMESTAMP '1970-01-01 00:00:00.000' + %s)", print(view, call->args.items[position])),
        TYPE_OF(TIMESTAMP));
}

static const char *print_list(const View *view, const Syntax *call, size_t first, const char *separator)
{
    Buffer list = {0};
    for (size_t i = first; i < call->args.count; i++)
        iso_sql_list(&list, separator, print_argument(view, call, i));
    return list.length ? list.bytes : "";
}

static const char *print_form(const View *view, const Syntax *call, const char *form)
{
    Buffer out = {0};
    for (const char *at = form; *at; at++) {
        assert(call->args.items || (*at != '$' && *at != '#' && *at != '@'));
        if (*at == '$')
            iso_buffer_printf(&out, "%s", print_argument(view, call, *++at - '0'));
        else if (*at == '#')
            iso_buffer_printf(&out, "%s", call->args.items[*++at - '0']->value.cell.text.bytes);
        else if (*at == '@')
            iso_buffer_printf(&out, "%s", iso_sql_name(call->args.items[*++at - '0']->value.cell.text.bytes));
        else
            iso_buffer_printf(&out, "%c", *at);
    }
    return out.bytes;
}

static const char *print_case(const View *view, const Syntax *call)
{
    Buffer out = {0};
    size_t last = call->args.count - 1;
    for (size_t i = 0; i < last; i += 2)
        iso_buffer_printf(&out, "WHEN %s THEN %s ", print_argument(view, call, i),
                          print_argument(view, call, i + 1));
    return iso_format("CASE %sELSE %s END", out.bytes, print_argument(view, call, last));
}

static const char *print_measure(const View *rows, const Syntax *call)
{
    if (call->distinct && strcmp(call->name, "SUM") == 0 &&
        ((rows->hidden.windowed && rows->hidden.slide < rows->hidden.size) || rows->hidden.gap))
        iso_sql_refuse("SUM(DISTINCT ...) over sliding windows or sessions");
    return iso_format("%s(%s%s)%s", call->name, call->distinct ? "DISTINCT " : "",
                      call->star ? "*" : print_list(rows, call, 0, ", "),
                      call->filter ? iso_format(" FILTER (WHERE %s)", print(rows, call->filter)) : "");
}

static const char *print_call(const View *view, const Syntax *call)
{
    for (size_t i = 0; i < ISO_LENGTH(forms); i++)
        if (strcmp(call->name, forms[i].name) == 0 && call->args.count == forms[i].arguments)
            return print_form(view, call, forms[i].sql);
    for (size_t i = 0; i < ISO_LENGTH(infixes); i++)
        if (strcmp(call->name, infixes[i]) == 0)
            return iso_format("(%s)", print_list(view, call, 0, iso_format(" %s ", call->name)));
    if (strcmp(call->name, "IN") == 0)
        return iso_format("(%s IN (%s))", print_argument(view, call, 0), print_list(view, call, 1, ", "));
    if (strcmp(call->name, "CASE") == 0)
        return print_case(view, call);
    if (strcmp(call->name, "ARRAY") == 0 || strcmp(call->name, "MAP") == 0)
        return iso_format("%s[%s]", call->name, print_list(view, call, 0, ", "));
    if (view->grouped && iso_is_aggregate_function(call->name))
        return print_measure(view->grouped, call);
    return iso_format("%s(%s)", call->name, print_list(view, call, 0, ", "));
}

static const char *print(const View *view, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_LITERAL)
        return iso_sql_literal(syntax->type, syntax->value);
    if (syntax->kind == SYNTAX_COLUMN) /* a name may also stand for window_time, or for a field */
        return syntax->bound->kind == EXPR_COLUMN ? view->columns[syntax->bound->column].sql
                                                  : print(view, make_up(syntax->bound));

    const char *sql = syntax->kind == SYNTAX_CALL
                          ? print_call(view, syntax)
                          : iso_format("%s(%s AS %s)", syntax->name, print(view, syntax->args.items[0]),
                                       iso_sql_type(syntax->type));
    if (strlen(sql) > LONGEST_EXPRESSION)
        iso_sql_refuse("an expression of over a megabyte");
    return sql;
}

Term iso_export_expression(const Expr *expr, const View *view)
{
    Term term = {print(view, written(expr)), .type = expr->type};
    const Expr *base = iso_expr_unshift(expr, &term.lead);

    if (expr->type.kind == TYPE_NULL)
        term.sql = iso_format("CAST(NULL AS %s)", iso_sql_type(expr->type));
    if (base->kind == EXPR_COLUMN) {
        term.timed = view->columns[base->column].timed;
        term.lead += view->columns[base->column].lead;
    }
    return term;
}
