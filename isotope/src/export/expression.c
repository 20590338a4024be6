/* Writes an expression in Flink SQL. It follows the text that the user wrote, not the bound expression, so
 * the types are Flink's own; binding only finds the columns, and the few forms that Flink spells otherwise.
 */
#include "export/view.h"

/* Shorthands such as BETWEEN repeat an operand, so nesting them doubles the text at each level. */
#define LONGEST_EXPRESSION ((size_t)1 << 20)

typedef struct {
    OperatorScope names;
    const View *rows, *groups;
} Printer;

/* $0 is the first argument, and #0 the same as a keyword. A form is for one number of arguments. */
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
    {"TO_TIMESTAMP_LTZ", 1, "CAST(TO_TIMESTAMP_LTZ($0, 3) AS TIMESTAMP(3))"},
    {"TO_TIMESTAMP_LTZ", 2, "CAST(TO_TIMESTAMP_LTZ($0, $1) AS TIMESTAMP(3))"},
    {"PROCTIME", 0, "CAST(PROCTIME() AS TIMESTAMP(3))"},
};

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static bool is_aggregate(const Syntax *call)
{
    return is_one_of(call->name, KEYS("COUNT", "SUM", "AVG", "MIN", "MAX"));
}

static Printer printer_of(const View *rows, const View *groups)
{
    return (Printer){iso_scope_of((groups ? groups : rows)->op), rows, groups};
}

/* Stands in for an aggregate's result, of which only the kind of type matters here. */
static Expr *bind_aggregate(Scope *scope, Syntax *call)
{
    if (!is_aggregate(call))
        return NULL;
    Printer rows = printer_of(((Printer *)scope)->rows, NULL);
    if (call->filter)
        iso_expr_bind(call->filter, &rows.names.base);
    Type type = call->star ? TYPE_OF(BIGINT) : iso_expr_bind(call->args.items[0], &rows.names.base)->type;
    return iso_expr_column(COLUMN_RETRACT, strcmp(call->name, "COUNT") == 0 ? TYPE_OF(BIGINT) : type);
}

static const char *print(const Printer *printer, const Syntax *syntax);

/* Flink takes no NULL without a type, joins only strings with ||, and adds no interval to a BIGINT. */
static const char *print_argument(const Printer *printer, const Syntax *call, size_t position)
{
    const Expr *argument = call->args.items[position]->bound;
    if (argument->type.kind == TYPE_NULL) {
        bool is_converted = call->bound->kind == EXPR_CALL && strcmp(call->bound->name, call->name) == 0 &&
                            (size_t)call->bound->arg_count == call->args.count;
        return iso_sql_literal(is_converted ? call->bound->args[position]->type : argument->type, NULL_VALUE);
    }
    if (argument->type.kind != TYPE_STRING && strcmp(call->name, "||") == 0)
        return iso_format("CAST(%s AS STRING)", print(printer, call->args.items[position]));
    if (argument->type.kind != TYPE_INTERVAL || call->bound->type.kind != TYPE_BIGINT)
        return print(printer, call->args.items[position]);
    if (argument->kind != EXPR_CONSTANT)
        iso_sql_refuse("a computed INTERVAL added to a BIGINT; add a number of milliseconds");
    return iso_sql_literal(TYPE_OF(BIGINT), argument->value);
}

static const char *print_list(const Printer *printer, const Syntax *call, size_t first, const char *separator)
{
    Buffer list = {0};
    for (size_t i = first; i < call->args.count; i++)
        iso_sql_list(&list, separator, print_argument(printer, call, i));
    return list.length ? list.bytes : "";
}

static const char *print_form(const Printer *printer, const Syntax *call, const char *form)
{
    Buffer out = {0};
    for (const char *at = form; *at; at++) {
        if (*at == '$')
            iso_buffer_printf(&out, "%s", print_argument(printer, call, *++at - '0'));
        else if (*at == '#')
            iso_buffer_printf(&out, "%s", call->args.items[*++at - '0']->bound->value.cell.text.bytes);
        else
            iso_buffer_printf(&out, "%c", *at);
    }
    return out.bytes;
}

static const char *print_case(const Printer *printer, const Syntax *call)
{
    Buffer out = {0};
    size_t last = call->args.count - 1;
    for (size_t i = 0; i < last; i += 2)
        iso_buffer_printf(&out, "WHEN %s THEN %s ", print_argument(printer, call, i),
                          print_argument(printer, call, i + 1));
    return iso_format("CASE %sELSE %s END", out.bytes, print_argument(printer, call, last));
}

static const char *print_aggregate(const Printer *printer, const Syntax *call)
{
    Printer rows = printer_of(printer->rows, NULL);
    if (call->distinct && strcmp(call->name, "SUM") == 0 &&
        (rows.rows->hidden.slides || rows.rows->hidden.gap))
        iso_sql_refuse("SUM(DISTINCT ...) over sliding windows or sessions");
    return iso_format("%s(%s%s)%s", call->name, call->distinct ? "DISTINCT " : "",
                      call->star ? "*" : print(&rows, call->args.items[0]),
                      call->filter ? iso_format(" FILTER (WHERE %s)", print(&rows, call->filter)) : "");
}

static const char *print_call(const Printer *printer, const Syntax *call)
{
    for (size_t i = 0; i < ISO_LENGTH(forms); i++)
        if (strcmp(call->name, forms[i].name) == 0 && call->args.count == forms[i].arguments)
            return print_form(printer, call, forms[i].sql);
    if (is_one_of(call->name, KEYS("+", "-", "*", "/", "%", "||", "=", "<>", "<", "<=", ">", ">=", "AND",
                                   "OR", "LIKE", "IS NOT DISTINCT FROM")))
        return iso_format("(%s)", print_list(printer, call, 0, iso_format(" %s ", call->name)));
    if (strcmp(call->name, "IN") == 0)
        return iso_format("(%s IN (%s))", print_argument(printer, call, 0),
                          print_list(printer, call, 1, ", "));
    if (strcmp(call->name, "CASE") == 0)
        return print_case(printer, call);
    if (is_aggregate(call))
        return print_aggregate(printer, call);
    return iso_format("%s(%s)", call->name, print_list(printer, call, 0, ", "));
}

static const Term *columns_of(const Printer *printer)
{
    return (printer->groups ? printer->groups : printer->rows)->columns;
}

static const char *print(const Printer *printer, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_LITERAL)
        return iso_sql_literal(syntax->type, syntax->value);
    if (syntax->kind == SYNTAX_COLUMN) {
        int64_t shift; /* of window_time */
        const Expr *column = iso_expr_unshift(syntax->bound, &shift);
        return iso_sql_shift(columns_of(printer)[column->column].sql, column->type, shift);
    }
    const char *sql = syntax->kind == SYNTAX_CALL
                          ? print_call(printer, syntax)
                          : iso_format("%s(%s AS %s)", syntax->name, print(printer, syntax->args.items[0]),
                                       iso_type_name(syntax->type));
    if (strlen(sql) > LONGEST_EXPRESSION)
        iso_sql_refuse("an expression of over a megabyte");
    return sql;
}

Term iso_export_expression(const char *text, const View *rows, const View *groups)
{
    Printer printer = printer_of(rows, groups);
    printer.names.base.aggregate = groups ? bind_aggregate : NULL;
    Syntax *syntax = iso_parse_expression(text);
    const Expr *expr = iso_expr_bind(syntax, &printer.names.base);
    Term term = {print(&printer, syntax), .type = expr->type};
    if (expr->type.kind == TYPE_NULL)
        term.sql = iso_format("CAST(NULL AS %s)", iso_sql_type(expr->type));
    const Expr *base = iso_expr_unshift(expr, &term.lead);
    if (base->kind == EXPR_COLUMN) {
        term.timed = columns_of(&printer)[base->column].timed;
        term.lead += columns_of(&printer)[base->column].lead;
    }
    return term;
}

void iso_export_select(const Export *export, View *view, const View *groups)
{
    size_t count = iso_property_length(export->json, "select"), first = view->op->columns.count - count;
    for (size_t i = 0; i < count; i++) {
        const char *text =
            iso_property_text(iso_property_item(export->json, "select", i), "expression", NULL);
        iso_view_select(view, (int)(first + i), iso_export_expression(text, export->inputs.items[0], groups));
    }
}
