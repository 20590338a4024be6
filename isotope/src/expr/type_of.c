/* TYPEOF. Plans know neither a literal's length nor which results are never null, so it works both out from
 * what was written, and refuses where it cannot. */
#include "expr/characters.h"
#include "expr/function.h"

static bool is_operator(const Syntax *syntax)
{
    static const char *const names[] = {"+", "-", "*", "/", "%", "NEGATE", "=", "<>", "<", "<=", ">", ">="};

    for (size_t i = 0; syntax->kind == SYNTAX_CALL && i < ISO_LENGTH(names); i++)
        if (strcmp(syntax->name, names[i]) == 0)
            return true;
    return false;
}

static bool is_never_null(const Syntax *syntax)
{
    if (syntax && syntax->kind == SYNTAX_LITERAL)
        return !syntax->value.null;
    if (syntax && syntax->kind == SYNTAX_COLUMN)
        return syntax->bound->type.not_null;
    if (!syntax || (syntax->kind != SYNTAX_CAST && !is_operator(syntax)))
        iso_raise(ISO_ERROR_PLAN,
                  "TYPEOF is supported only for columns, literals, casts, arithmetic and comparisons");

    bool never = strcmp(syntax->name, "TRY_CAST") != 0;
    for (size_t i = 0; never && i < syntax->args.count; i++)
        never = is_never_null(syntax->args.items[i]);
    return never;
}

static const char *name_of(const Expr *value)
{
    Type type = value->type;

    if (iso_type_is_interval(type))
        return type.kind == TYPE_MONTHS ? "INTERVAL MONTH" : "INTERVAL SECOND(3)";
    if (value->syntax->kind != SYNTAX_LITERAL || !iso_type_has_text(type))
        return iso_type_name(type.kind == TYPE_TIME ? TYPE_OF(TIME) : type);

    Text text = value->value.cell.text;
    return type.kind == TYPE_STRING ? iso_format("CHAR(%d)", (int)text_count(text))
                                    : iso_format("BINARY(%zu)", text.length);
}

static Expr *bind_type_of(Expr *call)
{
    const char *suffix = is_never_null(call->args[0]->syntax) ? " NOT NULL" : "";
    const char *name = iso_format("%s%s", name_of(call->args[0]), suffix);

    return iso_expr_constant(call->type, (Value){.cell.text = TEXT_OF(name)});
}

const Function iso_type_functions[] = {
    {"TYPEOF", "?", TYPE_STRING, .bind = bind_type_of},
    {0},
};
