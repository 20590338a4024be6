/* Each group has a heap of its best ranks so far, with the worst of them on top. Group 0 takes any. */
#include "executor/ranking.h"

#include "utils/memutils.h"

#include "settings.h"

#define MOST_RANKS 100000

typedef struct Note {
    int64 rank;
    uint32 group;
} Note;

struct EcefRanking {
    const EcefCode *code;
    int64 flip;   /* turns a rank round */
    size_t limit; /* the size of a heap */
    int64 serial; /* stands for the rank if there is none */

    MemoryContext memory;
    EcefGroups *groups;
    int64 *heaps;
    uint32 heap_count, heap_room;

    Note *notes; /* for each row of the block */
    uint32 note_count, note_room;
};

/* 0 if a term is NULL, negative or still unknown. */
static int64 limit_of(const EcefQuery *query)
{
    int64 limit = 0;
    ListCell *cell;

    foreach (cell, query->rank_limit) {
        const Const *term = lfirst(cell);

        if (!IsA(term, Const) || term->constisnull || DatumGetUInt64(term->constvalue) > MOST_RANKS)
            return 0;
        limit += DatumGetInt64(term->constvalue);
    }
    return limit;
}

static void add_heaps(EcefRanking *ranking)
{
    uint32 count = ranking->groups->count;

    if (count > ranking->heap_room) {
        ranking->heap_room = count + count / 2;
        ranking->heaps = repalloc_huge(ranking->heaps, ranking->heap_room * ranking->limit * sizeof(int64));
    }
    for (size_t i = ranking->heap_count * ranking->limit; i < count * ranking->limit; i++)
        ranking->heaps[i] = PG_INT64_MAX;
    ranking->heap_count = count;
}

void ecef_ranking_forget(EcefRanking *ranking)
{
    MemoryContextReset(ranking->memory);

    MemoryContext caller = MemoryContextSwitchTo(ranking->memory);
    ranking->groups = ecef_groups_create(list_length(ranking->code->key_expressions), NULL, 0);
    ranking->heaps = palloc(0);
    ranking->heap_count = ranking->heap_room = 0;
    MemoryContextSwitchTo(caller);
    add_heaps(ranking);
    for (uint32 row = 0; row < ranking->note_count; row++)
        ranking->notes[row].group = 0;
}

EcefRanking *ecef_ranking_create(const EcefQuery *query, const EcefCode *code)
{
    int64 limit = code->ranks ? limit_of(query) : 0;

    /* One batch may start a group in each lane. */
    if (limit == 0 || (query->keys && limit * ECEF_LANES * sizeof(int64) > ecef_work_bytes()))
        return NULL;

    EcefRanking *ranking = palloc(sizeof *ranking);
    *ranking =
        (EcefRanking){.code = code, .flip = query->descending ? -1 : 0, .limit = limit, .notes = palloc(0)};
    ranking->memory = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef ranking", ALLOCSET_DEFAULT_SIZES);
    ecef_ranking_forget(ranking);
    return ranking;
}

static void replace_top(int64 *heap, size_t size, int64 rank)
{
    size_t at = 0;

    for (size_t child = 1; child < size; child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= rank)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = rank;
}

static Note *reserve_notes(EcefRanking *ranking, int count)
{
    if (ranking->note_count + count > ranking->note_room) {
        ranking->note_room = 2 * (ranking->note_count + count);
        ranking->notes = repalloc_huge(ranking->notes, ranking->note_room * sizeof(Note));
    }
    return ranking->notes + ranking->note_count;
}

static bool is_too_large(const EcefRanking *ranking)
{
    return ecef_groups_bytes(ranking->groups) + ranking->heap_room * ranking->limit * sizeof(int64) >
           ecef_work_bytes() / 2;
}

int ecef_ranking_sift(EcefRanking *ranking, EcefMachine *machine, uint32 *lanes, int count)
{
    const EcefWord *values =
        ranking->code->rank >= 0 ? ecef_machine_values(machine, ranking->code->rank) : NULL;
    Note *notes = reserve_notes(ranking, count);
    uint32 groups[ECEF_LANES];
    int hopeful = 0, kept = 0;

    if (is_too_large(ranking))
        ecef_ranking_forget(ranking);
    ecef_groups_find_lanes(ranking->groups, machine, ranking->code->keys, true, groups);
    add_heaps(ranking);

    int64 *heaps = ranking->heaps, flip = ranking->flip, serial = ranking->serial;
    size_t limit = ranking->limit;
    for (int i = 0; i < count; i++) {
        uint32 lane = lanes[i];
        int64 rank = values ? values[lane].i ^ flip : serial + i, *heap = heaps + groups[lane] * limit;

        if (rank > *heap)
            continue;
        replace_top(heap, limit, rank);
        notes[hopeful] = (Note){rank, groups[lane]};
        lanes[hopeful++] = lane;
    }
    for (int i = 0; i < hopeful; i++) {
        notes[kept] = notes[i];
        lanes[kept] = lanes[i];
        kept += notes[i].rank <= heaps[notes[i].group * limit];
    }
    ranking->serial += count;
    ranking->note_count += kept;
    return kept;
}

void ecef_ranking_pass(EcefRanking *ranking)
{
    *reserve_notes(ranking, 1) = (Note){0};
    ranking->note_count++;
}

bool ecef_ranking_keeps(const EcefRanking *ranking, uint32 row)
{
    return ranking->notes[row].rank <= ranking->heaps[ranking->notes[row].group * ranking->limit];
}

void ecef_ranking_clear(EcefRanking *ranking)
{
    ranking->note_count = 0;
}
