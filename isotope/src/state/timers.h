/* Things that fall due at a time, earliest first. Zero is an empty set. */
#pragma once

#include "base/heap.h"

typedef struct {
    int64_t time;
    void *subject;
} Timer;

typedef ISO_LIST(Timer) Timers;

void iso_timers_add(Timers *timers, int64_t time, void *subject);
Timer iso_timers_take(Timers *timers);

/* Whether the earliest is before `limit`. */
static inline bool iso_timers_due(const Timers *timers, int64_t limit)
{
    return timers->count > 0 && (timers->items[0].time < limit || limit == INT64_MAX);
}
