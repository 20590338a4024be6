/* A heap whose members know their places. A place is the index plus one. */
#include "state/leaders.h"

static void put(Leader *heap, size_t at, Leader leader)
{
    heap[at] = leader;
    *leader.place = at + 1;
}

static void settle(Leaders *leaders, size_t at, Leader leader)
{
    Leader *heap = leaders->heap.items;
    for (; at > 0 && heap[(at - 1) / 2].score > leader.score; at = (at - 1) / 2)
        put(heap, at, heap[(at - 1) / 2]);
    for (size_t child; (child = 2 * at + 1) < leaders->heap.count; at = child) {
        child += child + 1 < leaders->heap.count && heap[child + 1].score < heap[child].score;
        if (heap[child].score >= leader.score)
            break;
        put(heap, at, heap[child]);
    }
    put(heap, at, leader);
}

void iso_leaders_set(Leaders *leaders, LeaderPlace *place, int64_t score)
{
    if (*place == 0) {
        ISO_APPEND(leaders->heap, (Leader){0});
        *place = leaders->heap.count;
    }
    settle(leaders, *place - 1, (Leader){score, place});
}

void iso_leaders_remove(Leaders *leaders, LeaderPlace *place)
{
    size_t at = *place - 1;
    Leader last = leaders->heap.items[--leaders->heap.count];
    if (at < leaders->heap.count)
        settle(leaders, at, last);
    *place = 0;
}

/* The next best is always a child of one that has been taken. */
void iso_leaders_find(Leaders *leaders, size_t n)
{
    Leader *heap = leaders->heap.items;
    Timers *frontier = &leaders->frontier;
    leaders->best.count = frontier->count = 0;
    if (leaders->heap.count)
        iso_timers_add(frontier, heap->score, heap);
    for (int64_t score = 0;
         frontier->count && (leaders->best.count < n || frontier->items[0].time == score);) {
        const Leader *leader = iso_timers_take(frontier).subject;
        score = leader->score;
        ISO_APPEND(leaders->best, leader->place);
        size_t child = 2 * (size_t)(leader - heap) + 1;
        for (size_t end = child + 2; child < end && child < leaders->heap.count; child++)
            iso_timers_add(frontier, heap[child].score, &heap[child]);
    }
}
