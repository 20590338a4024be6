/* Reasons about what is known of time columns. */
#include "plan/timing.h"

int iso_timing_new_family(void)
{
    static _Thread_local unsigned families;

    return (int)(families++ % INT32_MAX) + 1;
}

Timing iso_timing_versioned(int64_t offset)
{
    return (Timing){.offset = offset, .trails = true, .family = iso_timing_new_family()};
}

int64_t iso_timing_deadline(Timing timing, int64_t value)
{
    int64_t guess = value - timing.offset - timing.lead;

    if (!timing.zone)
        return guess;

    int64_t early = guess - MILLIS_PER_DAY, late = guess + MILLIS_PER_DAY;
    while (late - early > 1) {
        int64_t middle = early + (late - early) / 2;

        *(iso_timing_reach(timing, middle) <= value ? &early : &late) = middle;
    }
    return early;
}

Timing iso_timing_when_updating(Timing timing)
{
    timing.kind = timing.kind < TIME_SETTLES ? timing.kind : TIME_SETTLES;
    return timing.trails ? (Timing){0} : timing;
}

bool iso_timing_closes(const Timing *keys, size_t count, size_t key)
{
    if (!keys[key].trails)
        return keys[key].kind != TIME_NONE;
    for (size_t k = 0; keys[key].kind == TIME_WINDOW && keys[key].bound == BOUND_END && k < count; k++)
        if (keys[k].bound == BOUND_START && keys[k].family == keys[key].family)
            return true;
    return false;
}

bool iso_timing_beats(Timing key, Timing rival)
{
    return key.kind > rival.kind ||
           (key.kind == rival.kind && key.family == rival.family && rival.loose && !key.loose);
}

bool iso_timing_follows(Timing timing, Timing awaited)
{
    return timing.family == awaited.family && (!awaited.loose || awaited.bound == BOUND_INSTANT ||
                                               (timing.loose && timing.zone == awaited.zone));
}
