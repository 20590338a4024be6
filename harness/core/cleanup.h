/* Things to undo however the run ends: by returning, by an error, or by SIGINT, SIGTERM or SIGHUP. */
#pragma once

typedef struct Cleanup Cleanup;

/* `undo` may run on the thread of signals.c while the main one is anywhere, so it must share no connection
 * with it. */
Cleanup *assay_cleanup_add(void (*undo)(void *), void *argument);

/* Both forget the cleanup, and accept NULL. */
void assay_cleanup_run(Cleanup *cleanup);
void assay_cleanup_cancel(Cleanup *cleanup);

void assay_cleanup_all(void);

/* Keeps signals from acting between making a thing and adding its cleanup. Holds nest. */
void assay_cleanup_hold(void);
void assay_cleanup_release(void);
