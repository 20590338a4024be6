/* Counts each key's rows, and cuts the keys into runs that fit. */
#include "executor/parts.h"

/* Reading a row again takes about as long as this many of its pairs, so large groups can afford more parts.
 */
#define PAIRS_PER_READ 8

bool ecef_parts_are_possible(const EcefRun *run)
{
    const EcefQuery *query = run->query;
    bool streams_again = query->sources[0] == ECEF_SOURCE_TABLE && !run->context->segments &&
                         (query->pairing == ECEF_PAIR_INNER || query->pairing == ECEF_PAIR_SEMI);

    return query->sources[1] == ECEF_SOURCE_TABLE && query->join_keys[1] &&
           (streams_again || query->sources[0] == ECEF_SOURCE_HELD);
}

EcefParts *ecef_parts_create(EcefRun *run, size_t most_rows)
{
    EcefParts *parts = palloc(sizeof *parts);

    *parts = (EcefParts){.first = 1, .end = 1, .most_rows = most_rows, .rows = palloc(0)};
    run->context->stays_alone = true;
    return parts;
}

void ecef_parts_count(EcefParts *parts, const uint32 *groups, uint32 rows, uint32 group_count)
{
    if (group_count > parts->room) {
        size_t room = group_count + group_count / 4;

        parts->rows = repalloc_huge(parts->rows, room * sizeof *parts->rows);
        memset(parts->rows + parts->room, 0, (room - parts->room) * sizeof *parts->rows);
        parts->room = room;
    }
    for (uint32 row = 0; row < rows; row++)
        parts->rows[groups[row]]++;
}

bool ecef_parts_are_worthwhile(const EcefParts *parts, uint32 group_count, bool all_pairs)
{
    size_t total = 0;

    for (uint32 group = 1; group < group_count; group++) {
        if (parts->rows[group] > parts->most_rows)
            return false;
        total += parts->rows[group];
    }
    return total <=
           parts->most_rows * Max(ECEF_MOST_PARTS, all_pairs ? total / group_count / PAIRS_PER_READ : 0);
}

bool ecef_parts_advance(EcefParts *parts, uint32 group_count)
{
    size_t rows = 0;

    for (parts->first = parts->end;
         parts->end < group_count && rows + parts->rows[parts->end] <= parts->most_rows;)
        rows += parts->rows[parts->end++];
    return parts->first < group_count;
}
