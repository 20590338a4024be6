/* The thread that waits for a signal. */
#include "harness/core/signals.h"

#include "harness/core/cleanup.h"
#include "harness/core/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static sigset_t endings;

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

void assay_signals_watch(void)
{
    at_quick_exit(assay_cleanup_all); /* as when memory runs out */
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
