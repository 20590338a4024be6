/* Window functions that share a partition and an order. Its columns are its input's, then one for each call.
 * Without calls, it only puts rows in order. */
#pragma once

#include "plan/measure.h"

typedef struct {
    Expr *value;
    bool descending, nulls_high;
} OverKey;

/* A distance is negative before the current row. It counts rows, or else units of the order's only key: in
 * `real` for a floating one, and in `decimal` otherwise. */
typedef struct {
    bool unbounded;
    Cell distance;
} FrameBound;

typedef struct {
    bool by_rows;
    FrameBound from, to;
} Frame;

typedef enum {
    OVER_MEASURE,
    OVER_SHIFT, /* LAG and LEAD */
    OVER_ROW_NUMBER,
    OVER_RANK,
    OVER_DENSE_RANK,
    OVER_PERCENT_RANK, /* this and the following need the size of the partition */
    OVER_CUME_DIST,
    OVER_NTILE,
} OverKind;

typedef struct {
    OverKind kind;
    MeasureCall call; /* every kind has its name and its result's type here, and a shift its argument */
    Frame frame;      /* of a measure */
    int64_t count;    /* the rows of a shift, negative for LAG; or the tiles */
    Expr *fallback;   /* of a shift; may be NULL */
} OverCall;

typedef enum {
    OVER_BY_TIME,    /* a row is emitted when the watermark passes it */
    OVER_BY_ARRIVAL, /* in processing time: at once */
    OVER_UPDATES,    /* a change retracts the results that it alters */
    OVER_ONCE,       /* a partition is emitted when it closes, or else when the input ends */
} OverMode;

typedef struct {
    Node base;
    ExprList partition;
    ISO_LIST(OverKey) order;
    ISO_LIST(OverCall) calls;
    bool final; /* only what stands at the end of the input counts */

    OverMode mode;
    int closing_key; /* for the last two modes: the partition key whose passing ends a partition, or -1 */

    /* For OVER_BY_TIME. As in Flink, a row behind the watermark is left out if a frame is unbounded; and
     * otherwise only if its partition has emitted a row that is no earlier. */
    bool drops_behind;
} OverNode;

extern const NodeType iso_over_node;

/* Whether it is what Flink calls a time attribute, or as good as one. */
bool iso_timing_orders(Timing timing);

/* Whether a call reads no further than some rows around the current one. It widens the reach to those. */
bool iso_over_call_is_near(const OverCall *call, int64_t *back, int64_t *ahead);
