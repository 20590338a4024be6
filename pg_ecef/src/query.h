/*
 * What the planner hands to the executor: a filtered scan of one table, or an inner join of two, and
 * perhaps an aggregation of its rows.
 *
 * The columns that it reads are its inputs. In every expression here, a Var's varno is its side plus 1 and
 * its varattno is its input's number plus 1. Side 0 is streamed; side 1, if any, is held in memory.
 */
#pragma once

#include "postgres.h"

#include "nodes/execnodes.h"
#include "nodes/primnodes.h"

#define ECEF_SIDES 2

typedef struct EcefQuery {
    List *aliases;                  /* String, for each side */
    List *inputs;                   /* Var */
    List *input_names;              /* String */
    List *leaves[ECEF_SIDES];       /* OID pairs: a table, and the relation that stores its rows */
    List *side_filters[ECEF_SIDES]; /* of a join only */
    List *join_keys;                /* one expression for each side, which must be equal; or NIL */
    List *filters;
    List *keys;
    List *aggregates; /* Aggref */
    List *outputs;    /* for each column of the result, a position in keys followed by aggregates */
    bool selects;     /* it returns the rows that pass, and `outputs` holds the numbers of inputs */
} EcefQuery;

static inline bool ecef_query_is_join(const EcefQuery *query)
{
    return list_length(query->aliases) == ECEF_SIDES;
}

static inline int ecef_input_side(const EcefQuery *query, int input)
{
    return list_nth_node(Var, query->inputs, input)->varno - 1;
}

/* To and from a plain node tree, which PostgreSQL can copy. */
List *ecef_query_pack(const EcefQuery *query);
EcefQuery *ecef_query_unpack(List *packed);

/* All its expressions, as one tree to walk. */
Node *ecef_query_expressions(const EcefQuery *query);

/* Whether the expression has one value throughout a run, which ecef_constants_bind will put in its place. */
bool ecef_is_constant(Node *expression);

/* Whether the current user may execute all its functions, which the steps do not call. */
bool ecef_query_is_permitted(const EcefQuery *query);
