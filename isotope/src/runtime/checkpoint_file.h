/* The folder that holds a job's checkpoint, and the file in it: a header, and a log of pieces.
 *
 * A checkpoint either appends to the log and then writes the header in place, as PostgreSQL does its control
 * file, or writes a new file and renames that. Bytes past the header's length are those of a checkpoint that
 * did not finish. */
#pragma once

#include <stdatomic.h>

#include "state/snapshot.h"

typedef struct {
    char magic[8];
    uint64_t format, length, checksum; /* the last two are the body's */
} CheckpointHeader;

typedef struct {
    const char *folder;
    const char *current;
    /* Written, while its output may or may not be committed. For an append, it is only the new header. */
    const char *pending;
    const char *partial;
    int lock;

    /* The log that is being written, or that was written last. */
    int fd; /* -1 between checkpoints */
    bool is_new;
    _Atomic uint64_t length, checksum;
} StateFolder;

/* Creates the folder if need be, and locks it for as long as the heap lives. */
StateFolder *iso_state_folder_open(const char *folder);

/* A checkpoint that has been read. It is mapped, so that restoring needs no room for a copy. */
typedef struct {
    CheckpointHeader header; /* zeros if there is no such file */
    Reader body;
    void *mapping;
    size_t size;
} CheckpointFile;

/* It lasts until it is closed, or the heap goes. Raises ISO_ERROR_STATE if it is damaged. */
CheckpointFile *iso_checkpoint_file_read(const StateFolder *folder, bool pending);
void iso_checkpoint_file_close(void *resource);

/* In format 1 of the whole body, and later the sum over its pieces. */
uint64_t iso_checkpoint_checksum(uint64_t format, Text body);

void iso_checkpoint_file_begin(StateFolder *folder);

/* False if the current file is not, or not only, the one that was written or read last. */
bool iso_checkpoint_file_reopen(StateFolder *folder);

/* Threads may do so at once. */
void iso_checkpoint_file_append(StateFolder *folder, Text piece);
void iso_checkpoint_file_sync(const StateFolder *folder);

/* Makes what was written the current checkpoint, or the pending one, once all of it is on the disk. */
void iso_checkpoint_file_finish(StateFolder *folder, bool pending);

/* Makes the pending checkpoint the current one. */
void iso_checkpoint_file_promote(const StateFolder *folder);
