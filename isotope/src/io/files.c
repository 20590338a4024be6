/* Lists, reads and syncs files. */
#include "io/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Hidden files and those that start with _ are other tools' work in progress. */
static int is_data(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_name[0] != '_';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void add_folder(const char *folder, FileList *list)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_data, by_name);
    if (count < 0)
        iso_raise_errno("cannot list %s", folder);
    char **paths = ISO_NEW_ARRAY(char *, count);
    for (int i = 0; i < count; i++) {
        paths[i] = iso_format("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    for (int i = 0; i < count; i++) {
        iso_files_list(paths[i], list);
        iso_free(paths[i]);
    }
    iso_free((void *)paths);
}

void iso_files_list(const char *path, FileList *list)
{
    struct stat status;
    if (stat(path, &status) != 0)
        iso_raise_errno("cannot read %s", path);
    if (S_ISDIR(status.st_mode))
        add_folder(path, list);
    else if (S_ISREG(status.st_mode))
        ISO_APPEND(*list, (ListedFile){iso_format("%s", path), status.st_size, status.st_dev, status.st_ino,
                                       status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000});
    else
        iso_raise(ISO_ERROR_PLAN, "%s is not a regular file; give it a source of its own", path);
}

size_t iso_file_read_at(const char *path, int64_t offset, size_t count, Buffer *out)
{
    char *into = iso_buffer_reserve(out, count);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        iso_raise_errno("cannot read %s", path);
    size_t done = 0;
    ssize_t got = 1;
    while (done < count && (got = pread(fd, into + done, count - done, offset + (int64_t)done)) > 0)
        done += got;
    close(fd);
    if (got < 0)
        iso_raise_errno("cannot read %s", path);
    out->length += done;
    return done;
}

bool iso_write_all(int fd, Text bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t written = write(fd, bytes.bytes + done, bytes.length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : written;
    }
    return true;
}

void iso_sync_folder_of(const char *path)
{
    char *copy = iso_format("%s", path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    if (!synced)
        iso_raise_errno("cannot sync the folder of %s", path);
    iso_free(copy);
}

int iso_file_descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < ISO_LENGTH(folders); i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) == 0 && path[length] &&
            !path[length + strspn(path + length, "0123456789")])
            return (int)strtol(path + length, NULL, 10);
    }
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}
