/* Things with changing scores, of which the best few are wanted again and again: a binary heap, lowest score
 * first, in which each thing knows its place. Zero is an empty set. */
#pragma once

#include <stdint.h>

#include "state/timers.h"

/* Part of the thing. Zero is outside the set. */
typedef uint64_t LeaderPlace;

typedef struct {
    int64_t score;
    LeaderPlace *place;
} Leader;

typedef struct {
    ISO_LIST(Leader) heap;
    ISO_LIST(LeaderPlace *) best;
    Timers frontier;
} Leaders;

void iso_leaders_set(Leaders *leaders, LeaderPlace *place, int64_t score);
void iso_leaders_remove(Leaders *leaders, LeaderPlace *place);

/* Fills `best` with the first n, and all that tie with the last of them. */
void iso_leaders_find(Leaders *leaders, size_t n);
