/* Appends lines to a file, a pipe or standard output. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/digest.h"
#include "io/output_file.h"
#include "io/sink.h"

typedef struct {
    Sink base;
    const IoContext *io;
    const char *name;
    int fd;
    OutputFile *file; /* NULL unless it is a regular file */
    uint64_t length;
    XXH3_state_t *digest; /* with checkpoints */
    double notice_ms;     /* 0, or when to say where the results are going */
    pthread_mutex_t *lock, own_lock;
} FileSink;

/* Sinks that share a terminal or a pipe must not mix their lines. */
static pthread_mutex_t stream_lock = PTHREAD_MUTEX_INITIALIZER;

static void close_stream(void *sink)
{
    close(((FileSink *)sink)->fd);
}

static Sink *open_stream(const SinkType *type, const char *name, int fd)
{
    if (fd < 0)
        iso_raise_errno("cannot write %s", name);
    FileSink *sink = ISO_NEW(FileSink);
    *sink = (FileSink){{type}, .name = name, .fd = fd, .lock = &stream_lock};
    iso_heap_defer(close_stream, sink);
    return &sink->base;
}

/* A copy of the descriptor shares its position with whoever else writes there. */
static Sink *console_open(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    (void)io, (void)saved;
    return open_stream(&iso_console_sink, endpoint->name, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
}

/* An empty file's digest says nothing, so there the inode has to. A checkpoint of format 1 has only the
 * length. */
static void restore(FileSink *sink, Reader *saved)
{
    sink->length = iso_get(saved);
    bool described = !iso_reader_done(saved);
    uint64_t digest = described ? iso_get(saved) : 0, inode = described ? iso_get(saved) : 0;
    OutputFile *file = iso_output_file_reopen(sink->name, described && iso_get(saved));
    if (!file && sink->length > 0)
        iso_raise(ISO_ERROR_STATE, "%s, which holds its results so far, is gone", sink->name);
    sink->file = file ? file : iso_output_file_create(sink->name);
    if (!file)
        return;
    if (file->size < sink->length)
        iso_raise(ISO_ERROR_STATE, "%s has %llu bytes, but %llu had been written", file->written,
                  (unsigned long long)file->size, (unsigned long long)sink->length);
    iso_digest_file(sink->digest, file->written, (int64_t)sink->length);
    if (described && (XXH3_64bits_digest(sink->digest) != digest ||
                      (sink->length == 0 && file->size > 0 && file->inode != inode)))
        iso_raise(ISO_ERROR_STATE, "%s is no longer the file that it wrote", file->written);
    iso_output_file_cut(file, sink->length);
}

static Sink *file_open(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    const char *name = endpoint->name;
    int inherited = iso_file_descriptor_named(name);
    if (inherited >= 0)
        return open_stream(&iso_file_sink, name, fcntl(inherited, F_DUPFD_CLOEXEC, 0));
    struct stat status;
    if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
        return open_stream(&iso_file_sink, name, open(name, O_WRONLY | O_APPEND | O_CLOEXEC));
    FileSink *sink = ISO_NEW(FileSink);
    *sink = (FileSink){
        {&iso_file_sink}, io, name, .lock = &sink->own_lock, .own_lock = PTHREAD_MUTEX_INITIALIZER};
    sink->digest = io->checkpoint_ms ? iso_digest_new() : NULL;
    if (saved)
        restore(sink, saved);
    else
        sink->file = iso_output_file_create(name);
    sink->fd = sink->file->fd;
    sink->notice_ms = sink->file->beside && io->live ? iso_clock_steady_ms() + NOTICE_AFTER_MS : 0;
    return &sink->base;
}

static void file_retire(const char *name, IoContext *io, Reader *saved)
{
    struct stat status;

    if (iso_file_descriptor_named(name) < 0 && stat(name, &status) == 0 && S_ISREG(status.st_mode))
        file_open(&(Endpoint){.name = name}, io, saved);
}

static void file_write(Sink *base, const Outgoing *records)
{
    Text lines = records->values.bytes;
    FileSink *sink = (FileSink *)base;
    pthread_mutex_lock(sink->lock);
    bool written = iso_write_all(sink->fd, lines);
    sink->length += lines.length;
    if (sink->digest)
        XXH3_64bits_update(sink->digest, lines.bytes, lines.length);
    pthread_mutex_unlock(sink->lock);
    if (!written)
        iso_raise_errno("cannot write %s", sink->name);
}

static void tell_of_partial(const FileSink *sink)
{
    iso_notify(sink->io,
               "%s keeps an earlier run's results until this one reaches the end of its input; the new ones "
               "are in %s",
               sink->name, sink->file->written);
}

static void file_tend(Sink *base, int64_t watermark)
{
    (void)watermark;
    FileSink *sink = (FileSink *)base;
    if (sink->notice_ms == 0 || iso_clock_steady_ms() < sink->notice_ms)
        return;
    sink->notice_ms = 0;
    tell_of_partial(sink);
}

static bool file_finish(Sink *base, bool complete)
{
    const FileSink *sink = (FileSink *)base;
    if (!sink->file)
        return true;
    iso_output_file_finish(sink->file, complete);
    if (sink->file->beside)
        tell_of_partial(sink);
    return !sink->file->beside;
}

static void file_save(Sink *base, Buffer *out)
{
    const FileSink *sink = (FileSink *)base;
    iso_put(out, sink->length);
    if (!sink->digest)
        return;
    iso_put(out, XXH3_64bits_digest(sink->digest));
    iso_put(out, sink->file->inode);
    iso_put(out, sink->file->beside);
}

static void file_sync(Sink *base)
{
    const FileSink *sink = (FileSink *)base;
    if (sink->file)
        iso_output_file_sync(sink->file);
}

static const char *file_named(const Endpoint *endpoint)
{
    return endpoint->name;
}

static const char *console_file(const Endpoint *endpoint)
{
    (void)endpoint;
    return "/dev/stdout";
}

const SinkType iso_file_sink = {.name = "file",
                                .open = file_open,
                                .write = file_write,
                                .tend = file_tend,
                                .finish = file_finish,
                                .save = file_save,
                                .sync = file_sync,
                                .retire = file_retire,
                                .file = file_named};
const SinkType iso_console_sink = {
    .name = "console", .open = console_open, .write = file_write, .file = console_file};
