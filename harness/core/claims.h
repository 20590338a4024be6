/*
 * The files that a command reads and those that it writes. No output may be an input or another output, under
 * any name, and none replaces an earlier file until the command has finished.
 */
#pragma once

#include "harness/core/error.h"

/*
 * `what` is a noun for messages: "the input". assay_file_read and assay_lines_open claim what they open, so
 * call this only for a file that a child process reads, or to refuse early what is read late.
 */
bool assay_claim_input(const char *path, const char *what, Error *error);

typedef enum {
    UNFINISHED_DISCARD, /* what a run that fails wrote in place of an earlier file is deleted */
    UNFINISHED_KEEP,    /* it stays beside that file, as PATH.partial */
} Unfinished;

/* `writer` names it in messages: "--json". A row of an option table with `.output` needs no call. */
bool assay_claim_output(const char *path, const char *writer, Unfinished unfinished, Error *error);

/* Where a complete file for `path` must wait for the command to finish; NULL if it can take its place now. */
const char *assay_claim_waiting_place(const char *path);

/* Ends the command. If it has `finished`, the waiting files replace the earlier ones. */
bool assay_claims_settle(bool finished, Error *error);
