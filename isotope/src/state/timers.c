/* A binary heap of timers. */
#include "state/timers.h"

static void sift_up(Timer *heap, size_t at, Timer timer)
{
    for (; at > 0 && timer.time < heap[(at - 1) / 2].time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = timer;
}

void iso_timers_add(Timers *timers, int64_t time, void *subject)
{
    Timer timer = {time, subject};
    ISO_APPEND(*timers, timer);
    sift_up(timers->items, timers->count - 1, timer);
}

/* The hole sinks to a leaf without a branch to mispredict; the last timer, which is late, rarely rises far.
 */
Timer iso_timers_take(Timers *timers)
{
    Timer *heap = timers->items, first = heap[0];
    size_t count = --timers->count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += heap[child + 1].time < heap[child].time;
        if (child == count)
            break;
        heap[at] = heap[child];
    }
    sift_up(heap, at, heap[count]);
    return first;
}
