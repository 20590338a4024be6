/* Binds joins with FOR SYSTEM_TIME AS OF: a lookup at processing time, or else a join with versions. */
#include "sql/temporal.h"

#include "plan/temporal_join.h"

const Node *iso_temporal_bind(const char *place, JoinKind kind, const Node *left, const Node *right,
                              Expr *time, Expr *condition)
{
    iso_error_place(place);
    if (!iso_type_is_timestamp(time->type))
        iso_raise(ISO_ERROR_PLAN, "FOR SYSTEM_TIME AS OF takes a time attribute of the left table, not %s",
                  iso_type_name(time->type));
    return iso_node_is_clock(left, time) ? iso_lookup_join_new(place, kind, left, right, condition)
                                         : iso_temporal_join_new(place, kind, left, right, time, condition);
}
