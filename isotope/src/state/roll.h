/* Lists pieces of state, the saved ones first, so that a checkpoint finds the others without a search. Zero
 * is an empty roll. */
#pragma once

#include "state/snapshot.h"

/* Part of the piece. Zero is on no roll. */
typedef struct {
    uint32_t place; /* plus one */
    Serial serial;
} Mark;

typedef struct {
    ISO_LIST(Mark *) marks;
    size_t saved;
} Roll;

void iso_roll_add(Roll *roll, Mark *mark);
void iso_roll_remove(Roll *roll, Mark *mark);

/* For a piece that changes. */
void iso_roll_touch(Roll *roll, Mark *mark);

/* The next that is to be saved in this step, or NULL. */
Mark *iso_roll_next_unsaved(Roll *roll, Snapshot *snapshot);

/* For a piece that has just been saved or loaded. A serial number of zero does nothing. */
void iso_roll_set_saved(Roll *roll, Mark *mark, Serial serial);
