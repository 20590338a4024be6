/* Reading files, writing them so that no half-written one is ever seen, and folders. */
#pragma once

#include "harness/core/memory.h"
#include "harness/core/paths.h"

#include <stdio.h>

/* 3 if the text starts with a byte-order mark, or else 0. */
size_t assay_text_mark_length(const char *text);

/* The whole file without a byte-order mark, and with a NUL after it, for the caller to free; NULL on error.
 */
char *assay_file_read(const char *path, Error *error);

/* The same into an empty buffer, refusing more than `limit` bytes. */
bool assay_file_load(const char *path, size_t limit, Buffer *text, Error *error);

/* The same for a file that a person wrote: it must be UTF-8, and of at most 4 MiB. */
char *assay_file_read_text(const char *path, Error *error);

/* Its last whole lines within `limit` bytes, without the final newline; "" if it cannot be read. */
char *assay_file_tail(const char *path, size_t limit);

bool assay_write_all(int fd, const void *bytes, size_t length);
bool assay_file_exists(const char *path);
bool assay_dir_exists(const char *path);

/*
 * Written beside its path under a hidden name, and renamed when complete, with the mode and the owner of the
 * file that it replaces. A stream is written as is. See harness/core/claims.h for a command's outputs.
 */
typedef struct {
    FILE *stream;
    char *path, *target, *temporary; /* `target` is where the path leads */
    bool unsynced; /* set it for bulk that can be made again, to skip the wait for the disk */
    struct Cleanup *cleanup;
} AtomicFile;

bool assay_atomic_open(AtomicFile *file, const char *path, Error *error);
bool assay_atomic_commit(AtomicFile *file, Error *error); /* syncs, renames and closes; discards on error */
void assay_atomic_discard(AtomicFile *file);              /* does nothing to a zeroed or closed one */

/* Open, write and commit in one. */
bool assay_file_write(const char *path, const char *text, Error *error);

/* Fails early if `path` could not be written later. */
bool assay_file_check_writable(const char *path, Error *error);

bool assay_dir_make(const char *path, Error *error); /* with its parents */
bool assay_dir_remove(const char *path);             /* with its contents; follows no link */

/* Fails unless its disk has that much free. `purpose` says what for. */
bool assay_dir_check_space(const char *path, double bytes, const char *purpose, Error *error);

/* A cleanup that removes the folder. `path` must outlive it. */
struct Cleanup *assay_dir_remove_later(char *path);

/* Claims as inputs the files in a folder whose names have this ending: see harness/core/claims.h. */
bool assay_dir_claim_inputs(const char *dir, const char *ending, const char *what, Error *error);

/* The names in a folder that end with `suffix` in any case, hidden ones aside, with "q2" before "q11". */
bool assay_dir_list(const char *path, const char *suffix, Strings *names, Error *error);
