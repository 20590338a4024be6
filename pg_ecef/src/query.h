/*
 * What the planner hands to the executor: a filtered stream of rows, perhaps joined to rows that are held in
 * memory, and perhaps aggregated. The stream may come from another such query, its feeder.
 *
 * The columns that it reads are its inputs. In every expression here, a Var's varno is its side plus 1 and
 * its varattno is its input's number plus 1. Side 0 is streamed; side 1, if any, is held.
 */
#pragma once

#include "postgres.h"

#include "nodes/execnodes.h"
#include "nodes/primnodes.h"

#define ECEF_SIDES 2
/* A held side that does not fit is taken in up to this many parts, or more if its keys have many rows each.
 */
#define ECEF_MOST_PARTS 32

typedef enum EcefSourceKind {
    ECEF_SOURCE_TABLE,
    ECEF_SOURCE_PLAN, /* one of PostgreSQL's */
    ECEF_SOURCE_FEEDER,
    ECEF_SOURCE_HELD /* the rows of side 1 again */
} EcefSourceKind;

typedef enum EcefPairing {
    ECEF_PAIR_NONE,
    ECEF_PAIR_INNER,
    ECEF_PAIR_NEIGHBOURS, /* each row with the one `offset` places after it, as for lead() and lag() */
    ECEF_PAIR_LEFT,       /* from here on the query selects, and `filters` decide what is a partner */
    ECEF_PAIR_SEMI,
    ECEF_PAIR_ANTI
} EcefPairing;

typedef struct EcefQuery {
    List *side_filters[ECEF_SIDES]; /* of a join only */
    List *join_keys[ECEF_SIDES];    /* which must be equal */
    List *bands[ECEF_SIDES]; /* two bounds. The filters pass no pair in which one side's first is above the
                                other's second. Neighbours are in the order of side 1's. */
    List *filters;
    List *keys;
    List *aggregates; /* Aggref */

    /* A selection may leave out a row if this many others with its keys come before it by `rank`. */
    List *rank_limit; /* terms of a sum, or NIL */
    List *rank;       /* one expression, or NIL if any rows will do */

    List *batch_filters[ECEF_SIDES]; /* for each leaf, what TimescaleDB would ask of a stored batch */

    /* The lists above have their constants bound. */
    List *projections; /* the columns of a selection's result */
    List *outputs;     /* the inputs that those read; or for each column, a position in keys and aggregates */

    List *aliases;            /* String, for each side */
    List *inputs;             /* Var */
    List *input_names;        /* String */
    List *input_columns;      /* its number in a plan's relation, or its input in a feeder or on side 1 */
    List *leaves[ECEF_SIDES]; /* OID pairs: a table, and the relation that stores its rows */

    int sources[ECEF_SIDES]; /* EcefSourceKind */
    int plans[ECEF_SIDES];   /* which of the node's, for such a source */
    int pairing;             /* EcefPairing */
    int offset;
    int selects; /* it returns rows and not groups */
    int descending;

    struct EcefQuery *feeder;
} EcefQuery;

/* The struct starts with this many lists whose constants are bound. */
#define ECEF_BOUND_LISTS ((int)(offsetof(EcefQuery, projections) / sizeof(List *)))

static inline List **ecef_query_lists(EcefQuery *query)
{
    return (List **)query;
}

static inline bool ecef_query_is_join(const EcefQuery *query)
{
    return query->pairing != ECEF_PAIR_NONE;
}

static inline int ecef_input_side(const EcefQuery *query, int input)
{
    return list_nth_node(Var, query->inputs, input)->varno - 1;
}

/* The filters that a side's rows pass before anything else. */
static inline List *ecef_filters_of_side(const EcefQuery *query, int side)
{
    return ecef_query_is_join(query) ? query->side_filters[side] : query->filters;
}

/* To and from a plain node tree, which PostgreSQL can copy. */
List *ecef_query_pack(const EcefQuery *query);
EcefQuery *ecef_query_unpack(List *packed);

/* All that it and its feeders evaluate on their way to a result, as one tree to walk. NULL has none. */
Node *ecef_query_expressions(const EcefQuery *query);

/* Whether the expression has one value throughout a run, which ecef_constants_bind will put in its place. */
bool ecef_is_constant(Node *expression);

/* Whether the current user may execute all its functions, which the steps do not call. */
bool ecef_query_is_permitted(const EcefQuery *query);
