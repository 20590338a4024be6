/* Runs the cleanups when a signal ends the command. */
#pragma once

/*
 * Starts the thread that, on SIGINT, SIGTERM or SIGHUP, runs every pending cleanup (the newest first) and
 * then lets the signal end the process. Call it before any other thread exists.
 */
void assay_signals_watch(void);
