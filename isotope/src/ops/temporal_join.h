/* Joins each row with the version of its key that was valid at the row's time. Rows and versions wait for the
 * watermark and then take effect in the order of their times, so a key needs only its current version.
 *
 * Whatever is late takes effect at its own watermark instead: a late row finds its version only if that is
 * still the current one, and a late version is not seen by the rows before. */
#pragma once

#include "ops/pairing.h"

typedef struct {
    PairingOperator pairing;
    int time_columns[2];
    int64_t offset;     /* a time takes effect once it is below the watermark plus this */
    int64_t delay;      /* what that adds to the left input's own lag */
    size_t strict_keys; /* so many come first, and match no null */
    Layout waiting;     /* of the left rows */
    Layout identity;    /* of such a row without its watermark */
} TemporalJoinOperator;

extern const OperatorType iso_temporal_join_operator;
