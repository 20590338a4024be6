/* A lookup join. One thread builds the table, and the job reads no other source until that is complete. All
 * threads then read it, so the join keeps no state of its own and its rows cross no exchange. */
#pragma once

#include "ops/pairing.h"

typedef struct {
    Operator base;
    Layout key;
    const Layout *stored; /* the join's */
} LookupTableOperator;

/* Its second input is the table. */
typedef struct {
    PairingOperator pairing;
    ExprList keys;
    size_t strict_keys; /* so many come first, and match no null */
} LookupOperator;

extern const OperatorType iso_lookup_table_operator, iso_lookup_operator;
