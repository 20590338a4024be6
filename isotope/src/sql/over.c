/* Binds calls with OVER. */
#include "sql/over.h"

Expr *iso_over_bind(Syntax *call, const OverSpec *spec, Scope *scope, const Node **rows)
{
    (void)call, (void)spec, (void)scope, (void)rows;
    iso_raise(ISO_ERROR_PLAN, "OVER is not supported");
}
