/* The connector 'filesystem': what its options ask of the file source, and the names of partition folders. */
#pragma once

#include "io/endpoint.h"

/* The file source's attributes. The values of the partition columns follow, as text. */
enum {
    FILE_PATH,
    FILE_NAME,
    FILE_SIZE,
    FILE_MODIFIED,
    FILE_FIRST_PARTITION
};

/* An endpoint's `settings`. A pipeline's has none. */
typedef struct {
    const char *path;
    ISO_LIST(const char *) partition_keys;
    const char *default_partition; /* stands for NULL in a folder's name */

    int64_t monitor_ms; /* 0: the folder is listed once */
} FilesystemSettings;

/* What the folders of a file's path say of a partition column. Raises if they do not name it. */
Value iso_partition_value(const FilesystemSettings *settings, const char *path, int key);
