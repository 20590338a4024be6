/* Joins each row of a stream with a table as it is at one time. Later changes of the table revise nothing. */
#pragma once

#include "plan/join.h"

/* Of the JoinNode it has the columns, the kind (inner or left), the condition, the keys and the rest. */
typedef struct {
    JoinNode join;
    Expr *time; /* of the left row; NULL in a lookup join */

    int version_time; /* the right input's column, or -1 */
    int64_t offset;   /* of whichever input's time is further behind the watermark */
} TemporalJoinNode;

/* Gives each row of a deduplication that was ever its key's last, and retracts it when the next has come. A
 * ranking shows only what is left after a round. Its columns are its input's. */
typedef struct {
    Node base;
    ColumnList partition;
    int order; /* a row that is earlier in this column than its key's last is left out; or -1 */

    int time_column; /* the event time, or -1 */
} VersionsNode;

extern const NodeType iso_temporal_join_node, iso_lookup_join_node, iso_versions_node;

/* A row meets the version of its key that was valid at `time`, which is an event time of the left input. The
 * right input has a key, which the condition must equate, and an event time. */
const Node *iso_temporal_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                                  Expr *time, Expr *condition);

/* A row meets the right input's final rows. That input is bounded, and is read before anything else. */
const Node *iso_lookup_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                                Expr *condition);

/* The same rows. If they come from a deduplication that keeps the last, its event time is kept too. */
const Node *iso_with_versions(const Node *node);
