/* Servers that `assay up` leaves running and `assay down` stops. */
#pragma once

#include "harness/core/process.h"

typedef struct {
    const char *name;
    int stop_signal; /* SIGTERM if 0 */
    bool resumes;    /* if the server died, `start` gets its folder as it was left */
    /*
     * Starts the server in the empty folder `dir` (mode 0711), with `detached` set in its ProcessSpec, and
     * waits until it answers. Gives its address, for the caller to free. NULL on error.
     */
    Process *(*start)(const char *dir, char **address, Error *error);
    /* If not NULL: removes what `start` had to make outside `dir`. Called before `dir` is removed. */
    void (*remove_outside)(const char *dir);
} Service;

/* Starts the service unless it is already up. Either way gives its address, for the caller to free. */
char *assay_service_up(const Service *service, Error *error);

/* Stops it and removes its folder. With `only_if_dead`, a running one is left alone. Says what it did. */
bool assay_service_down(const Service *service, bool only_if_dead, int *removed, Error *error);
