/* The connector 'filesystem': what its options ask of the file source and the folder sink, and the names of
 * partition folders. */
#pragma once

#include "io/endpoint.h"
#include "io/name_pattern.h"
#include "value/zone.h"

/* The file source's attributes. The values of the partition columns follow. The sink has only those. */
enum {
    FILE_PATH,
    FILE_NAME,
    FILE_SIZE,
    FILE_MODIFIED,
    FILE_FIRST_PARTITION
};

typedef enum {
    COMMIT_BY_CLOCK,
    COMMIT_BY_WATERMARK
} CommitTrigger;

/* An endpoint's `settings`. A pipeline's has none. */
typedef struct {
    const char *path;
    ISO_LIST(TypeChild) partition_keys;
    const char *default_partition; /* stands for NULL in a folder's name */

    int64_t monitor_ms;         /* 0: the folder is listed once */
    const NamePattern *pattern; /* of the files or folders to read, or NULL */

    int64_t roll_bytes, roll_ms, roll_idle_ms;
    bool rolls_at_checkpoints;

    const char *success_file; /* NULL: partitions are not marked as complete */
    int trigger;              /* a CommitTrigger */
    int64_t commit_delay;
    const char *time_pattern; /* a partition's time, with $KEY for its values; NULL: the first value */
    const Zone *zone;         /* of that time; NULL for UTC */
} FilesystemSettings;

/* partition_folder.c */

/* The type that a partition column of this type is read as, before it is cast. */
Type iso_partition_supply(Type type);

/* What the folders of a file's path say of a partition column. Raises if they do not name it. */
Value iso_partition_value(const FilesystemSettings *settings, const char *path, int key);

/* Appends "/KEY=VALUE" for each partition column. */
void iso_partition_folder(const FilesystemSettings *settings, const Value *values, Buffer *out);

/* The instant that a partition stands for. */
int64_t iso_partition_time(const FilesystemSettings *settings, const Value *values);
