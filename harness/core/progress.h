/* What the harness says on standard error: progress, notes and warnings. */
#pragma once

#include "harness/core/error.h"

/* Replaces the status line, if standard error is a terminal. */
void assay_progress(const char *format, ...) PRINTF_LIKE(1);

/* The same with a bar, for a share from 0 to 1. */
void assay_progress_bar(const char *label, double share);
/* Removes the status line. Call it before printing results. */
void assay_progress_clear(void);

/* A lasting line, "assay: ..." or "assay: warning: ...". */
void assay_say(const char *format, ...) PRINTF_LIKE(1);
#define assay_warn(...) assay_say("warning: " __VA_ARGS__)
