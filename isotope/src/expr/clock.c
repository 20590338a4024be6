/* The functions that read the clock. Only PROCTIME() is a time that windows and joins can go by. */
#include "expr/function.h"
#include "expr/session.h"
#include "value/timestamp.h"

static void read_clock(const Call *call)
{
    for (int row = 0; row < call->count; row++)
        call->out.integers[row] = iso_call_clock(call, row);
}

static Expr *bind_clock(Expr *call)
{
    call->type = call->type.kind == TYPE_NULL ? iso_session_instant_type() : call->type;
    call->kernel = read_clock;
    call->reads_clock = true;
    return call;
}

static Expr *bind_local(Expr *call)
{
    return iso_expr_cast(iso_expr_call("NOW", NULL, 0), call->type, false);
}

const Function iso_clock_functions[] = {
    {"PROCTIME", "", .bind = bind_clock},
    {"NOW", "", .bind = bind_clock},
    {"CURRENT_TIMESTAMP", "", .bind = bind_clock},
    {"CURRENT_ROW_TIMESTAMP", "", .bind = bind_clock},
    {"CURRENT MILLIS", "", TYPE_BIGINT, .bind = bind_clock},
    {"LOCALTIMESTAMP", "", TYPE_TIMESTAMP, .bind = bind_local},
    {"LOCALTIME", "", TYPE_TIME, .bind = bind_local},
    {"CURRENT_TIME", "", TYPE_TIME, .bind = bind_local},
    {"CURRENT_DATE", "", TYPE_DATE, .bind = bind_local},
    {0},
};
