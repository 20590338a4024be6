/* What the file source, the file sink and the state folder need of the file system. */
#pragma once

#include "base/buffer.h"
#include "value/type.h"

typedef struct {
    const char *path;
    int64_t size;
    uint64_t device, inode;
    int64_t modified_ms;
} ListedFile;

typedef ISO_LIST(ListedFile) FileList;

/* Adds a regular file, or the files of data under a folder, in the order of their names. */
void iso_files_list(const char *path, FileList *list);

/* Appends up to `count` bytes of a file, and returns how many. The file is opened each time, so a folder may
 * hold more files than a process may have open. */
size_t iso_file_read_at(const char *path, int64_t offset, size_t count, Buffer *out);

/* Writes everything, or returns false with errno set. */
bool iso_write_all(int fd, Text bytes);

/* Makes a rename or a new file in the folder of `path` durable. */
void iso_sync_folder_of(const char *path);

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
int iso_file_descriptor_named(const char *path);
