/* The files of a folder sink. Each is written as .NAME.inprogress, which readers leave alone, and published
 * by a rename. All that one sink writes, over any number of restores, have names with one stem. */
#pragma once

#include "io/files.h"

typedef struct {
    const char *folder, *stem;
    uint64_t number, length;
} PartFile;

/* Makes the folder too, and those that lead to it. */
void iso_folder_create(const char *folder);

void iso_part_append(PartFile *part, Text bytes);
void iso_part_sync(const PartFile *part);

/* Cuts off what was written after a checkpoint. False if the part has been published since. */
bool iso_part_restore(const PartFile *part);

void iso_part_publish(const PartFile *part, bool durable);

/* Deletes the unpublished parts with this stem and a number from `first` on, at any depth. */
void iso_parts_discard(const char *folder, const char *stem, uint64_t first);

/* Deletes the files of data under a folder, but for those with this stem or changed after `newest_ms`. */
void iso_parts_replace(const char *folder, const char *stem, int64_t newest_ms);

/* Leaves an empty file in the folder. */
void iso_folder_mark(const char *folder, const char *name);
