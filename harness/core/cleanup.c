/* A stack of things to undo, and the thread that unwinds it on a signal. */
#include "harness/core/cleanup.h"

#include "harness/core/memory.h"
#include "harness/core/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

struct Cleanup {
    void (*undo)(void *);
    void *argument;
    Cleanup *older;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Cleanup *newest;
static sigset_t endings;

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

static void *await_signal(void *unused)
{
    int received;
    sigwait(&endings, &received);
    /* Never released: the main thread stops at its next message or cleanup, and reports no false failure. */
    assay_cleanup_hold();
    assay_say("interrupted; cleaning up");
    assay_cleanup_all();
    signal(received, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    raise(received);
    return unused;
}

void assay_cleanup_watch_signals(void)
{
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* Respect nohup. */
        sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    /* A write that fails is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, await_signal, NULL) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
}
