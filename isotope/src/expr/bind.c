/* Gives a parsed expression its types: finds each function and checks its arguments. */
#include <string.h>

#include "base/word.h"
#include "expr/function_table.h"
#include "expr/session.h"

void iso_raise_argument_types(const Expr *call)
{
    const char *types = "";
    for (int i = 0; i < call->arg_count && i < 10; i++)
        types = iso_format("%s%s%s", types, i ? ", " : "", iso_type_name(call->args[i]->type));
    iso_raise(ISO_ERROR_PLAN, "%s does not take (%s); CAST converts a value", call->name, types);
}

Cell iso_constant_argument(const Expr *call, int argument)
{
    if (call->args[argument]->kind != EXPR_CONSTANT || call->args[argument]->value.null)
        iso_raise(ISO_ERROR_PLAN, "argument %d of %s must be a constant", argument + 1, call->name);
    return call->args[argument]->value.cell;
}

/* Text next to a time is read as one. */
static bool unify(Type a, Type b, Type *common)
{
    *common = a.kind == TYPE_STRING ? b : a;
    return (iso_type_is_time(*common) && (a.kind == TYPE_STRING || b.kind == TYPE_STRING)) ||
           iso_type_common(a, b, common);
}

Type iso_unify_arguments(Expr *call)
{
    Type common = TYPE_OF(NULL);
    for (int i = 0; i < call->arg_count; i++)
        if (!unify(common, call->args[i]->type, &common))
            iso_raise_argument_types(call);
    for (int i = 0; i < call->arg_count; i++)
        call->args[i] = iso_expr_cast(call->args[i], common, false);
    return common;
}

Type iso_merge_arguments(Expr *call)
{
    Type widest = TYPE_OF(NULL);

    for (int i = 0; i < call->arg_count; i++) {
        Type next = call->args[i]->type, common;

        if (!unify(widest, next, &common))
            iso_raise_argument_types(call);
        if (iso_type_is_real(next) && widest.kind != TYPE_DOUBLE)
            common.kind = next.kind;
        if (next.kind == TYPE_TIMESTAMP_LTZ || widest.kind == TYPE_TIMESTAMP_LTZ)
            common.kind = TYPE_TIMESTAMP_LTZ;
        widest = common;
    }
    for (int i = 0; i < call->arg_count; i++)
        call->args[i] = iso_expr_cast(call->args[i], widest, false);
    return widest;
}

/* The argument as the signature's letter wants it, or NULL. */
static Expr *conform(Expr *argument, char letter)
{
    Type type = argument->type;
    bool untyped = type.kind == TYPE_NULL;
    switch (letter) {
    case 'b':
        return untyped || type.kind == TYPE_BOOLEAN ? iso_expr_cast(argument, TYPE_OF(BOOLEAN), false) : NULL;
    case 'i':
    case 'n':
        if (untyped)
            return iso_expr_cast(argument, TYPE_OF(INT), false);
        return (letter == 'i' ? iso_type_is_integer(type) : iso_type_is_number(type)) ? argument : NULL;
    case 'd':
        return untyped || iso_type_is_number(type) ? iso_expr_cast(argument, TYPE_OF(DOUBLE), false) : NULL;
    case 's':
        return untyped || type.kind == TYPE_STRING ? iso_expr_cast(argument, TYPE_OF(STRING), false) : NULL;
    case 't':
        if (untyped || type.kind == TYPE_STRING)
            return iso_expr_cast(argument, TYPE_OF(TIMESTAMP), false);
        return iso_type_is_time(type) ? argument : NULL;
    default:
        return argument;
    }
}

static void check_signature(Expr *call, const char *signature)
{
    const char *letter = signature;
    for (int i = 0; i < call->arg_count; i++) {
        letter += *letter == '|';
        if (!*letter)
            iso_raise(ISO_ERROR_PLAN, "%s takes at most %d arguments, not %d", call->name, i,
                      call->arg_count);
        Expr *conformed = conform(call->args[i], *letter == '+' ? letter[-1] : *letter);
        if (!conformed)
            iso_raise_argument_types(call);
        call->args[i] = conformed;
        letter += *letter != '+';
    }
    int least = (int)strcspn(signature, "|+");
    if (call->arg_count < least)
        iso_raise(ISO_ERROR_PLAN, "%s takes at least %d arguments, not %d", call->name, least,
                  call->arg_count);
}

Expr *iso_expr_call(const char *name, Expr *const *args, int count)
{
    const Function *function = iso_function_find(name);
    Expr *call = ISO_NEW(Expr);
    *call = (Expr){.kind = EXPR_CALL,
                   .type = TYPE_OF_KIND(function->result),
                   .name = function->name,
                   .args = ISO_NEW_ARRAY(Expr *, count),
                   .arg_count = count,
                   .scalar = function->scalar,
                   .variant = function->variant,
                   .zone = iso_session()->zone};
    for (int i = 0; i < count; i++)
        call->args[i] = args[i];
    check_signature(call, function->signature);
    call->detail = iso_digest_text(0, iso_session()->zone_name);
    for (int i = 0; i < count; i++)
        if (call->args[i]->kind == EXPR_CONSTANT)
            call->detail = iso_word_mix(call->detail, iso_expr_digest(call->args[i]));

    Expr *bound = function->bind ? function->bind(call) : call;
    call->type.not_null = false;
    return bound == call ? iso_expr_fold(call) : bound;
}

static void check_not_aggregate(const Syntax *syntax)
{
    if (syntax->star || syntax->distinct || syntax->filter)
        iso_raise(ISO_ERROR_PLAN, "%s is not an aggregate, so it takes no *, DISTINCT or FILTER",
                  syntax->name);
    if (syntax->nulls != NULLS_UNSAID)
        iso_raise(ISO_ERROR_PLAN, "%s takes no IGNORE NULLS or RESPECT NULLS", syntax->name);
}

static Expr *bind_call(Syntax *syntax, Scope *scope)
{
    iso_token_point(syntax->token);
    if (syntax->kind == SYNTAX_SUBQUERY || syntax->over)
        iso_raise(ISO_ERROR_PLAN, "%s is not supported here", syntax->over ? "OVER" : "a subquery");
    if (syntax->kind == SYNTAX_CALL)
        iso_function_find(syntax->name);
    check_not_aggregate(syntax);

    Expr **args = ISO_NEW_ARRAY(Expr *, syntax->args.count);
    for (size_t i = 0; i < syntax->args.count; i++)
        args[i] = iso_expr_bind(syntax->args.items[i], scope);
    iso_token_point(syntax->token);
    if (syntax->kind == SYNTAX_CAST)
        return iso_expr_cast(args[0], syntax->type, strcmp(syntax->name, "TRY_CAST") == 0);
    return iso_expr_call(syntax->name, args, (int)syntax->args.count);
}

Expr *iso_expr_bind(Syntax *syntax, Scope *scope)
{
    static _Thread_local unsigned stamps;

    scope->stamp = scope->stamp ? scope->stamp : ++stamps;
    if (syntax->bound_in == scope->stamp)
        return syntax->bound;

    Expr *expr = scope->special ? scope->special(scope, syntax) : NULL;
    if (!expr && syntax->kind == SYNTAX_COLUMN) {
        iso_token_point(syntax->token);
        expr = scope->column(scope, syntax->qualifier, syntax->name);
    } else if (!expr) {
        expr = syntax->kind == SYNTAX_LITERAL ? iso_expr_constant(syntax->type, syntax->value)
                                              : bind_call(syntax, scope);
    }
    if (expr->kind == EXPR_CALL)
        iso_expr_label(expr, scope->label ? scope->label : iso_token_place(syntax->token));
    expr->syntax = expr->syntax ? expr->syntax : syntax;
    syntax->bound_in = scope->stamp;
    return syntax->bound = expr;
}
