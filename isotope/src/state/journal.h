/* A checkpoint adds only what has changed to a log of records. Each piece of state knows the serial number of
 * its record, and strikes that out when it changes or goes. A restore skips the records that were struck out.
 *
 * When too much of a log is struck out, all state is written to a new one. The top bit of a serial number
 * tells the two apart, so starting a log touches no state. */
#pragma once

#include "base/heap.h"

/* Zero is no record. */
typedef uint32_t Serial;

#define SERIAL_PARITY (UINT32_C(1) << 31)

typedef struct {
    Serial parity;           /* of the log that is being written */
    ISO_LIST(Serial) struck; /* not yet in the log, and without their parity */
} Journal;

/* Takes what the calling thread strikes out, whichever thread's state it works on. */
void iso_journal_use(Journal *journal);

/* Whether the record is in the log that is being written. */
bool iso_journal_holds(Serial serial);

/* Leaves `*serial` zero. */
void iso_journal_strike(Serial *serial);
