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
} StateFolder;

/* Creates the folder if need be, and locks it for as long as the heap lives. */
StateFolder *iso_state_folder_open(const char *folder);

/* The body, on the heap; `at` is NULL if there is no such file. Raises ISO_ERROR_STATE if it is damaged. */
Reader iso_checkpoint_file_read(const char *path);
int iso_checkpoint_file_format(Reader body);
void iso_checkpoint_file_free(Reader body);

/* The body is the parts in a row. Nothing changes at `path` unless all of it is on the disk. */
void iso_checkpoint_file_write(const StateFolder *folder, const char *path, const Buffer *parts,
                               size_t count);

void iso_checkpoint_file_move(const char *from, const char *to);
