/* Where a sink's regular file lies while it is being written, and what becomes of an earlier run's.
 *
 *   At the path           The new results go
 *   nothing, or empty     there at once
 *   finished results      to .NAME.partial, which replaces them only at the end of the input
 *   a stopped run's       there at once; the old ones wait as .NAME.previous, in case this run fails
 *
 * A run that stops leaves an empty .NAME.stopped with its file's time of change, to tell the last two apart.
 * The file at the path stays locked while the heap lives. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;    /* as the user gave it */
    const char *written; /* the path of the file that `fd` appends to */
    int fd;
    uint64_t inode, size; /* at the start */
    bool beside;          /* it is not yet at the user's path */

    const char *path, *partial, *previous, *stopped;
    int earlier;
    bool created, set_aside, kept, unfinished;
} OutputFile;

/* Unless it is kept or finished, all is put back as it was when the heap goes. */
OutputFile *iso_output_file_create(const char *name);

/* Opens the file that a checkpoint refers to, which is kept. NULL if it is gone. */
OutputFile *iso_output_file_reopen(const char *name, bool beside);

/* Drops what was written after a checkpoint. */
void iso_output_file_cut(OutputFile *file, uint64_t length);

/* Makes what has been written durable, and keeps the file. */
void iso_output_file_sync(OutputFile *file);

/* Keeps the file. If it is `complete`, it takes the place of an earlier one. */
void iso_output_file_finish(OutputFile *file, bool complete);
