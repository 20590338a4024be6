/* Binds windows. */
#include "sql/window.h"

const Node *iso_window_function_bind(const TableCall *call, const Node *input, Scope *scope)
{
    (void)call, (void)input, (void)scope;
    iso_raise(ISO_ERROR_PLAN, "table functions are not supported");
}

bool iso_is_group_window(const Syntax *key)
{
    return !key;
}

ExprList iso_group_window_bind(Syntax *window, Scope *scope, const Node **rows)
{
    (void)window, (void)scope, (void)rows;
    return (ExprList){0};
}

bool iso_is_window_property(const Syntax *call)
{
    return !call;
}

Expr *iso_window_property_bind(Syntax *call, Syntax *window, Scope *scope, Expr *const *keys)
{
    (void)call, (void)window, (void)scope;
    return keys[0];
}
