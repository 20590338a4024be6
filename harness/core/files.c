/* Reading files, writing them atomically, and folders. */
#include "harness/core/files.h"

#include "harness/core/claims.h"
#include "harness/core/cleanup.h"
#include "harness/core/table.h"
#include "harness/core/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_TEXT_BYTES (4 << 20)

size_t assay_text_mark_length(const char *text)
{
    return strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
}

/* Stops soon after `limit` bytes. */
static bool read_rest(FILE *file, size_t limit, Buffer *text)
{
    char bytes[16384];
    while (!feof(file) && !ferror(file) && text->length <= limit)
        assay_buffer_append(text, bytes, fread(bytes, 1, sizeof bytes, file));
    return !ferror(file);
}

bool assay_file_load(const char *path, size_t limit, Buffer *text, Error *error)
{
    if (!assay_claim_input(path, "the input", error))
        return false;
    assay_buffer_append(text, "", 0);
    FILE *file = fopen(path, "re");
    bool ok = (file && read_rest(file, limit, text)) || assay_fail(error, "cannot read %s: %m", path);
    if (file)
        fclose(file);
    if (ok && text->length > limit)
        return assay_fail(error, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    size_t mark = assay_text_mark_length(text->bytes);
    text->length -= mark;
    memmove(text->bytes, text->bytes + mark, text->length + 1);
    return ok;
}

char *assay_file_read(const char *path, Error *error)
{
    OWNED_BUFFER text = {0};
    return assay_file_load(path, SIZE_MAX, &text, error) ? assay_buffer_take(&text) : NULL;
}

char *assay_file_read_text(const char *path, Error *error)
{
    OWNED_BUFFER text = {0};
    bool ok = assay_file_load(path, MAX_TEXT_BYTES, &text, error) &&
              (assay_utf8_check(text.bytes, text.length, error) || assay_fail_within(error, "%s", path));
    return ok ? assay_buffer_take(&text) : NULL;
}

char *assay_file_tail(const char *path, size_t limit)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return assay_copy("");
    OWNED_BUFFER text = {0};
    bool cut = fseek(file, -(long)limit, SEEK_END) == 0;
    read_rest(file, SIZE_MAX, &text);
    fclose(file);
    while (text.length && text.bytes[text.length - 1] == '\n')
        text.bytes[--text.length] = '\0';
    const char *newline = cut && text.length ? strchr(text.bytes, '\n') : NULL;
    return newline ? assay_copy(newline + 1) : assay_buffer_take(&text);
}

bool assay_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : written;
    }
    return true;
}

bool assay_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool assay_dir_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void remove_file(void *path)
{
    unlink(path);
}

/* A descriptor is shared rather than opened anew, which would cut off what has been written to it. */
static FILE *open_stream(const char *path)
{
    if (assay_path_descriptor(path) < 0)
        return fopen(path, "we");
    fflush(stdout);
    int copy = fcntl(assay_path_descriptor(path), F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (copy >= 0 && !stream)
        close(copy);
    return stream;
}

/* Only root may give a file away, and only a member may give it to a group. */
static bool take_after(int fd, const struct stat *earlier)
{
    bool grouped = fchown(fd, earlier->st_uid, earlier->st_gid) == 0 || fchown(fd, -1, earlier->st_gid) == 0;
    return fchmod(fd, earlier->st_mode & (grouped ? 07777 : 0777)) == 0 ||
           errno == EPERM; /* FAT has no modes. */
}

/* `earlier` is the file that it will replace, or NULL. */
static void open_temporary(AtomicFile *file, const struct stat *earlier)
{
    file->temporary = assay_path_hidden(file->target);
    assay_cleanup_hold();
    unlink(file->temporary);
    int fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, earlier ? 0600 : 0666);
    if (fd >= 0) {
        file->cleanup = assay_cleanup_add(remove_file, file->temporary);
        file->stream = !earlier || take_after(fd, earlier) ? fdopen(fd, "w") : NULL;
        if (!file->stream)
            close(fd);
    }
    assay_cleanup_release();
}

bool assay_atomic_open(AtomicFile *file, const char *path, Error *error)
{
    /* Replace what a link points to, not the link. */
    *file = (AtomicFile){.path = assay_copy(path), .target = assay_path_resolve(path)};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (assay_file_is_stream(path))
        file->stream = open_stream(path);
    else if (exists ? S_ISDIR(status.st_mode) : errno == ENOENT && path[strlen(path) - 1] == '/')
        errno = EISDIR;
    else if (exists || errno == ENOENT)
        open_temporary(file, exists ? &status : NULL);
    if (file->stream)
        return true;
    assay_error_set(error, "cannot write %s: %m", path);
    assay_atomic_discard(file);
    return false;
}

static bool put_in_place(const AtomicFile *file)
{
    assay_cleanup_hold();
    const char *waiting_place = assay_claim_waiting_place(file->target);
    bool ok = rename(file->temporary, waiting_place ? waiting_place : file->target) == 0;
    assay_cleanup_release();
    return ok;
}

bool assay_atomic_commit(AtomicFile *file, Error *error)
{
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
    ok = ok && (!file->temporary || file->unsynced || fsync(fileno(file->stream)) == 0);
    if (ok) {
        ok = fclose(file->stream) == 0 && (!file->temporary || put_in_place(file));
        file->stream = NULL;
    }
    if (!ok)
        assay_error_set(error, "cannot write %s: %m", file->path);
    assay_atomic_discard(file);
    return ok;
}

void assay_atomic_discard(AtomicFile *file)
{
    if (file->stream)
        fclose(file->stream);
    assay_cleanup_run(file->cleanup);
    free(file->path);
    free(file->target);
    free(file->temporary);
    *file = (AtomicFile){0};
}

bool assay_file_write(const char *path, const char *text, Error *error)
{
    AtomicFile file;
    if (!assay_atomic_open(&file, path, error))
        return false;
    fputs(text, file.stream);
    return assay_atomic_commit(&file, error);
}

bool assay_file_check_writable(const char *path, Error *error)
{
    if (assay_file_is_stream(path))
        return true;
    AtomicFile file;
    bool ok = assay_atomic_open(&file, path, error);
    assay_atomic_discard(&file);
    return ok;
}

bool assay_dir_make(const char *path, Error *error)
{
    OWNED char *partial = assay_format("%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return assay_fail(error, "cannot create the folder %s: %m", partial);
        *slash = '/';
    }
    return assay_file_exists(partial) || assay_fail(error, "cannot create the folder %s: %m", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

bool assay_dir_remove(const char *path)
{
    /* After a signal, the main thread may still be adding files. */
    struct stat status;
    for (int attempt = 0; attempt < 3 && lstat(path, &status) == 0; attempt++)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return lstat(path, &status) != 0;
}

static void remove_folder(void *path)
{
    assay_dir_remove(path);
}

Cleanup *assay_dir_remove_later(char *path)
{
    return assay_cleanup_add(remove_folder, path);
}

bool assay_dir_list(const char *path, const char *suffix, Strings *names, Error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return assay_fail(error, "cannot read the folder %s: %m", path);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        size_t length = strlen(name), ending = strlen(suffix);
        if (name[0] != '.' && length >= ending && strcasecmp(name + length - ending, suffix) == 0)
            assay_strings_add(names, "%s", name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool assay_dir_check_space(const char *path, double bytes, const char *purpose, Error *error)
{
    struct statvfs disk;
    /* Some file systems do not tell their size. */
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0)
        return true;
    double available = (double)disk.f_bavail * (double)disk.f_frsize;
    return available >= bytes ||
           assay_fail_as(
               ERROR_NO_SPACE, error,
               "%s has %s free, and about %s is needed for %s; free some, or give another --work-dir", path,
               assay_figure_bytes(available).text, assay_figure_bytes(bytes).text, purpose);
}

bool assay_dir_claim_inputs(const char *dir, const char *ending, const char *what, Error *error)
{
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(dir, ending, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        OWNED char *path = assay_format("%s/%s", dir, names.items[i]);
        ok = assay_claim_input(path, what, error);
    }
    return ok;
}
