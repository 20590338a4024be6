/* Finds the parts of a checkpoint of either format, and goes through its records.
 *
 * Format 1 is a Summary, a word for each operator and one for the bad lines, the sources' positions, and then
 * sections of records, each after its operator's id. It has no manifest, and so fits only the same plan. */
#pragma once

#include "runtime/changes.h"
#include "runtime/checkpoint.h"

typedef struct Saved {
    CheckpointFile *file;
    int format; /* 0 if there is no such file */
    Summary summary;
    Tally tally;
    Manifest manifest;
    bool same_job;
    Reader **positions; /* per entry, and last for the bad lines. In format 1 the sources share one */
    Bequest *bequests;  /* per entry, once the checkpoint has been chosen */
    uint64_t *struck;
} Saved;

Saved *iso_saved_read(const IsoJob *job, bool pending);

/* Once the sources have read their positions. Each worker takes the records whose keys it owns. */
void iso_saved_load_state(const Saved *saved, Worker *worker);

void iso_saved_close(Saved *saved);
