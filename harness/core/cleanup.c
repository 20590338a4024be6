/* A stack of things to undo. */
#include "harness/core/cleanup.h"

#include "harness/core/memory.h"

#include <pthread.h>

#include <stdlib.h>

struct Cleanup {
    void (*undo)(void *);
    void *argument;
    Cleanup *older;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Cleanup *newest;

void assay_cleanup_hold(void)
{
    pthread_mutex_lock(&lock);
}

void assay_cleanup_release(void)
{
    pthread_mutex_unlock(&lock);
}

Cleanup *assay_cleanup_add(void (*undo)(void *), void *argument)
{
    Cleanup *cleanup = assay_alloc(1, sizeof *cleanup);
    assay_cleanup_hold();
    *cleanup = (Cleanup){undo, argument, newest};
    newest = cleanup;
    assay_cleanup_release();
    return cleanup;
}

void assay_cleanup_cancel(Cleanup *cleanup)
{
    assay_cleanup_hold();
    for (Cleanup **link = &newest; *link; link = &(*link)->older) {
        if (*link == cleanup) {
            *link = cleanup->older;
            free(cleanup);
            break;
        }
    }
    assay_cleanup_release();
}

void assay_cleanup_run(Cleanup *cleanup)
{
    if (!cleanup)
        return;
    assay_cleanup_hold();
    Cleanup taken = *cleanup;
    assay_cleanup_cancel(cleanup);
    taken.undo(taken.argument);
    assay_cleanup_release();
}

void assay_cleanup_all(void)
{
    assay_cleanup_hold();
    while (newest)
        assay_cleanup_run(newest);
    assay_cleanup_release();
}
