/* Moves marks between the saved part of a roll and the rest. */
#include "state/roll.h"

#include <assert.h>

static void swap(Roll *roll, Mark *mark, size_t to)
{
    Mark *other = roll->marks.items[to];

    other->place = mark->place;
    roll->marks.items[other->place - 1] = other;
    mark->place = (uint32_t)to + 1;
    roll->marks.items[to] = mark;
}

void iso_roll_add(Roll *roll, Mark *mark)
{
    ISO_APPEND(roll->marks, mark);
    *mark = (Mark){.place = (uint32_t)roll->marks.count};
}

void iso_roll_touch(Roll *roll, Mark *mark)
{
    if (mark->place > roll->saved)
        return;
    iso_journal_strike(&mark->serial);
    swap(roll, mark, --roll->saved);
}

void iso_roll_remove(Roll *roll, Mark *mark)
{
    iso_roll_touch(roll, mark);
    swap(roll, mark, --roll->marks.count);
}

Mark *iso_roll_next_unsaved(Roll *roll, Snapshot *snapshot)
{
    if (roll->saved && !iso_journal_holds(roll->marks.items[0]->serial))
        roll->saved = 0;
    return roll->saved < roll->marks.count && iso_snapshot_goes_on(snapshot) ? roll->marks.items[roll->saved]
                                                                             : NULL;
}

void iso_roll_set_saved(Roll *roll, Mark *mark, Serial serial)
{
    if (!serial)
        return;
    assert(mark->place > roll->saved);
    mark->serial = serial;
    swap(roll, mark, roll->saved++);
}
