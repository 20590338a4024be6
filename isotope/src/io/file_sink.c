/* Appends lines to a file or to standard output.
 * A fresh start sets an existing file aside. If the job fails, that one comes back and the partial one goes,
 * unless a checkpoint refers to it. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/sink.h"

typedef struct {
    Sink base;
    const char *path, *set_aside;
    int fd;
    bool regular, keep;
    uint64_t length;
    pthread_mutex_t *lock, own_lock;
} FileSink;

/* Sinks that share a terminal or a pipe must not mix their lines. */
static pthread_mutex_t stream_lock = PTHREAD_MUTEX_INITIALIZER;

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

static void release(void *resource)
{
    const FileSink *sink = resource;
    if (sink->fd >= 0)
        close(sink->fd);
    if (sink->keep)
        return;
    if (sink->set_aside)
        rename(sink->set_aside, sink->path);
    else if (sink->fd >= 0)
        unlink(sink->path);
}

static FileSink *new_sink(const SinkType *type, const char *path)
{
    FileSink *sink = ISO_NEW(FileSink);
    *sink = (FileSink){
        {type}, path, .fd = -1, .keep = true, .lock = &stream_lock, .own_lock = PTHREAD_MUTEX_INITIALIZER};
    iso_heap_defer(release, sink);
    return sink;
}

static void set_aside(FileSink *sink)
{
    char *real = realpath(sink->path, NULL);
    if (!real || access(real, W_OK) != 0) {
        free(real);
        iso_raise_errno("cannot write %s", sink->path);
    }
    sink->path = iso_format("%s", real);
    free(real);
    const char *name = strrchr(sink->path, '/') + 1;
    const char *aside = iso_format("%.*s.%.200s.previous", (int)(name - sink->path), sink->path, name);
    if (rename(sink->path, aside) != 0)
        iso_raise_errno("cannot replace %s", sink->path);
    sink->set_aside = aside;
}

static void cut_back(FileSink *sink, const struct stat *status, uint64_t position)
{
    if ((uint64_t)status->st_size < position)
        iso_raise(ISO_ERROR_STATE, "%s has %lld bytes, but %llu had been written", sink->path,
                  (long long)status->st_size, (unsigned long long)position);
    if (ftruncate(sink->fd, (off_t)position) != 0)
        iso_raise_errno("cannot cut %s back to the checkpoint", sink->path);
    sink->length = position;
}

/* A copy of the descriptor shares its position with whoever else writes there. */
static Sink *open_standard(const SinkType *type, const char *name, int fd)
{
    FileSink *sink = new_sink(type, name);
    sink->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (sink->fd < 0)
        iso_raise_errno("cannot write %s", sink->path);
    return &sink->base;
}

static Sink *console_open(const Endpoint *endpoint, IoContext *io, const uint64_t *position)
{
    (void)io, (void)position;
    return open_standard(&iso_console_sink, endpoint->name, STDOUT_FILENO);
}

static Sink *file_open(const Endpoint *endpoint, IoContext *io, const uint64_t *position)
{
    bool to_stdout = strcmp(endpoint->name, "/dev/stdout") == 0;
    if (to_stdout || strcmp(endpoint->name, "/dev/stderr") == 0)
        return open_standard(&iso_file_sink, endpoint->name, to_stdout ? STDOUT_FILENO : STDERR_FILENO);
    FileSink *sink = new_sink(&iso_file_sink, endpoint->name);
    struct stat status;
    bool exists = stat(sink->path, &status) == 0;
    sink->regular = !exists || S_ISREG(status.st_mode);
    for (size_t i = 0; exists && sink->regular && i < io->files.count; i++)
        if (io->files.items[i].device == status.st_dev && io->files.items[i].inode == status.st_ino)
            iso_raise(ISO_ERROR_PLAN, "%s is also read or written by another element", sink->path);
    if (sink->regular && position && !exists && *position > 0)
        iso_raise(ISO_ERROR_STATE, "%s, which holds its results so far, is gone", sink->path);
    sink->keep = !sink->regular || position;
    if (!sink->keep && exists)
        set_aside(sink);
    sink->fd =
        open(sink->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, exists ? status.st_mode & 0777 : 0666);
    if (sink->fd < 0 || fstat(sink->fd, &status) != 0)
        iso_raise_errno("cannot write %s", sink->path);
    if (!sink->regular)
        return &sink->base;
    sink->lock = &sink->own_lock;
    ISO_APPEND(io->files, (FileIdentity){status.st_dev, status.st_ino});
    if (position)
        cut_back(sink, &status, *position);
    return &sink->base;
}

static void file_write(Sink *base, Text lines)
{
    FileSink *sink = (FileSink *)base;
    pthread_mutex_lock(sink->lock);
    bool written = iso_write_all(sink->fd, lines);
    sink->length += lines.length;
    pthread_mutex_unlock(sink->lock);
    if (!written)
        iso_raise_errno("cannot write %s", sink->path);
}

static void file_finish(Sink *base)
{
    FileSink *sink = (FileSink *)base;
    if (!sink->keep && sink->set_aside)
        unlink(sink->set_aside);
    sink->keep = true;
}

static uint64_t file_mark(Sink *base)
{
    return ((FileSink *)base)->length;
}

static void file_sync(Sink *base)
{
    FileSink *sink = (FileSink *)base;
    if (sink->regular && fdatasync(sink->fd) != 0)
        iso_raise_errno("cannot sync %s", sink->path);
    if (!sink->keep)
        iso_sync_folder_of(sink->path);
    file_finish(base);
}

const SinkType iso_file_sink = {file_open, file_write, file_finish, file_mark, .sync = file_sync};
const SinkType iso_console_sink = {console_open, file_write, .finish = file_finish};
