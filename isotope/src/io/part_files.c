/* Writes, publishes and deletes part files. None stays open, so a sink may fill any number of folders. */
#include "io/part_files.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Numbers are padded so that names sort in the order of writing. */
static char *path_of(const PartFile *part, bool hidden)
{
    return iso_format("%s/%s%s%06" PRIu64 "%s", part->folder, hidden ? "." : "", part->stem, part->number,
                      hidden ? ".inprogress" : "");
}

void iso_folder_create(const char *folder)
{
    char *path = iso_format("%s/", folder);
    struct stat status;

    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            iso_raise(ISO_ERROR_PLAN, "%s is a file, and the table needs a folder there", path);
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            iso_raise_errno("cannot make the folder %s", path);
    }
    iso_free(path);
}

void iso_part_append(PartFile *part, Text bytes)
{
    char *path = path_of(part, true);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | (part->length ? 0 : O_CREAT | O_EXCL), 0666);
    bool written = fd >= 0 && iso_write_all(fd, bytes);

    if ((fd >= 0 && close(fd) != 0) || !written)
        iso_raise_errno("cannot write %s", path);
    part->length += bytes.length;
    iso_free(path);
}

void iso_part_sync(const PartFile *part)
{
    char *path = path_of(part, true);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool synced = fd >= 0 && fdatasync(fd) == 0;

    if ((fd >= 0 && close(fd) != 0) || !synced)
        iso_raise_errno("cannot sync %s", path);
    iso_sync_folder_of(path);
    iso_free(path);
}

bool iso_part_restore(const PartFile *part)
{
    char *path = path_of(part, true);
    struct stat status;
    bool hidden = stat(path, &status) == 0;

    if (!hidden && access(part->folder, F_OK) != 0)
        iso_raise(ISO_ERROR_STATE, "%s, which holds its results so far, is gone", part->folder);
    if (hidden && (uint64_t)status.st_size < part->length)
        iso_raise(ISO_ERROR_STATE, "%s has %lld bytes, but %" PRIu64 " had been written", path,
                  (long long)status.st_size, part->length);
    if (hidden && truncate(path, (off_t)part->length) != 0)
        iso_raise_errno("cannot cut %s back to the checkpoint", path);
    iso_free(path);
    return hidden;
}

void iso_part_publish(const PartFile *part, bool durable)
{
    char *hidden = path_of(part, true), *path = path_of(part, false);

    if (rename(hidden, path) != 0)
        iso_raise_errno("cannot publish %s", path);
    if (durable)
        iso_sync_folder_of(path);
    iso_free(hidden);
    iso_free(path);
}

/* It also runs when a failed job's heap goes, so it neither allocates from that nor raises. */
void iso_parts_discard(const char *folder, const char *stem, uint64_t first)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    size_t length = strlen(stem);

    for (const FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F && entry->fts_name[0] == '.' &&
            strncmp(entry->fts_name + 1, stem, length) == 0 &&
            strtoull(entry->fts_name + 1 + length, NULL, 10) >= first)
            unlink(entry->fts_path);
    if (tree)
        fts_close(tree);
}

void iso_parts_replace(const char *folder, const char *stem, int64_t newest_ms)
{
    FileList files = {0};

    iso_files_list(folder, &files);
    for (size_t i = 0; i < files.count; i++) {
        ListedFile file = files.items[i];

        if (file.modified_ms <= newest_ms && strncmp(strrchr(file.path, '/') + 1, stem, strlen(stem)) != 0 &&
            unlink(file.path) != 0)
            iso_raise_errno("cannot delete %s, which the new rows overwrite", file.path);
    }
}

void iso_folder_mark(const char *folder, const char *name)
{
    char *path = iso_format("%s/%s", folder, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

    if (fd < 0 || close(fd) != 0)
        iso_raise_errno("cannot write %s", path);
    iso_free(path);
}
