/*
 * Divides a held side that outgrows pg_ecef.work_mem into parts, each a range of its keys' groups. The table
 * is read again for each, mostly from the cache, which takes less than writing its rows out would.
 */
#pragma once

#include "executor/run.h"

typedef struct EcefParts {
    uint32 first, end; /* the groups of the current part */

    /* Private. */
    size_t most_rows; /* of a part */
    size_t *rows;     /* by group */
    uint32 room;
} EcefParts;

/* Whether both sides can be read again, and a streamed row needs only the part that has its key. */
bool ecef_parts_are_possible(const EcefRun *run);
/* Its current part is empty while the rows are counted. */
EcefParts *ecef_parts_create(EcefRun *run, size_t most_rows);
void ecef_parts_count(EcefParts *parts, const uint32 *groups, uint32 rows, uint32 group_count);
/* Once all are counted: false if one key is too large, or if reading so often would be slower than spilling.
 */
bool ecef_parts_are_worthwhile(const EcefParts *parts, uint32 group_count, bool all_pairs);
bool ecef_parts_advance(EcefParts *parts, uint32 group_count);
