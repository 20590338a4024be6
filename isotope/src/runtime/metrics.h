/* A watched job's figures, as Prometheus text. It is made between rounds, so a reader never holds the job up.
 */
#pragma once

#include <pthread.h>

#include "isotope.h"

typedef struct {
    double finished_ms, duration_ms, pause_ms;
    size_t bytes, written_bytes;
} CheckpointFigures;

typedef struct {
    bool on;
    pthread_mutex_t lock; /* for the rest */
    char *text;           /* from malloc, since it outlives the job's heap */
    double made_ms;
    CheckpointFigures checkpoint; /* of this process's latest, or zeros */
} Watch;

/* These two do nothing unless the job is watched. */
void iso_watch_prepare(IsoJob *job);
void iso_watch_update(IsoJob *job);

void iso_watch_note_checkpoint(Watch *watch, CheckpointFigures figures);

/* From malloc. Ages are those of now, so they show a job that is stuck. */
char *iso_watch_read(Watch *watch);
