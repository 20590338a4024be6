/* Collects the records that a thread strikes out. */
#include "state/journal.h"

static _Thread_local Journal *current;

void iso_journal_use(Journal *journal)
{
    current = journal;
}

bool iso_journal_holds(Serial serial)
{
    return serial && (serial & SERIAL_PARITY) == current->parity;
}

void iso_journal_strike(Serial *serial)
{
    if (iso_journal_holds(*serial))
        ISO_APPEND(current->struck, *serial & ~SERIAL_PARITY);
    *serial = 0;
}
