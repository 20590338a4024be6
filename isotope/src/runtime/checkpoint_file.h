/* The folder that holds a job's checkpoints, and the files in it: versioned, checksummed, replaced
 * atomically. */
#pragma once

#include "state/snapshot.h"

/* Magic, version, length of the body, checksum of the body. */
#define CHECKPOINT_HEADER_BYTES (4 * sizeof(uint64_t))

typedef struct {
    const char *folder;
    const char *current;
    const char *pending; /* written, while its output may or may not be committed */
    const char *partial;
    int lock;
    int draft; /* `partial` while it is being written, or -1 */
} StateFolder;

/* Creates the folder if need be, and locks it for as long as the heap lives. */
StateFolder *iso_state_folder_open(const char *folder);

/* A checkpoint that has been read. It is mapped, so that restoring needs no room for a copy. */
typedef struct {
    Reader body; /* `at` is NULL if there is no such file */
    int format;
    void *mapping;
    size_t size;
} CheckpointFile;

/* It lasts until it is closed, or the heap goes. Raises ISO_ERROR_STATE if it is damaged. */
CheckpointFile *iso_checkpoint_file_read(const char *path);
void iso_checkpoint_file_close(void *resource);

void iso_checkpoint_file_begin(StateFolder *folder);

/* Writes a piece of the body. Threads may do so at once. */
void iso_checkpoint_file_put(const StateFolder *folder, size_t offset, Text piece);

/* Nothing changes at `path` unless all of the body is on the disk. */
void iso_checkpoint_file_finish(StateFolder *folder, size_t length, const char *path);
void iso_checkpoint_file_move(const char *from, const char *to);
