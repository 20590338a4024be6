/* Binds joins with FOR SYSTEM_TIME AS OF. */
#include "sql/temporal.h"

const Node *iso_temporal_bind(const char *place, JoinKind kind, const Node *left, const Node *right,
                              Expr *time, Expr *condition)
{
    (void)place, (void)kind, (void)left, (void)right, (void)time, (void)condition;
    iso_raise(ISO_ERROR_PLAN, "FOR SYSTEM_TIME AS OF is not supported");
}
