/* Reads JSON Lines from a file, from each file under a folder, or from a pipe.
 * A chunk of a file is the lines that start within a range of bytes, so all threads read one file at once. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "io/source.h"

#define LONGEST_LINE ((size_t)64 << 20)
#define LOOKAHEAD 1024 /* read past a chunk's range, in the hope of finding its last line's end */
#define HEAD_BYTES 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define GZIP_MARK "\x1f\x8b"

typedef struct {
    const char *path;
    int64_t size, next;
} File;

typedef struct {
    Source base;
    IoContext *io;
    ISO_LIST(File) files;
    /* For a pipe, which `wakeup` holds: the start of a line whose end has not come. */
    Buffer rest;
    bool pipe_ended;
} FileSource;

static void add_path(FileSource *source, const char *path, const struct stat *status);

/* Hidden files and those that start with _ are other tools' work in progress. */
static int is_data(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && entry->d_name[0] != '_';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void add_folder(FileSource *source, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_data, by_name);
    if (count < 0)
        iso_raise_errno("cannot list %s", folder);
    const char **paths = ISO_NEW_ARRAY(const char *, count);
    for (int i = 0; i < count; i++) {
        paths[i] = iso_format("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    for (int i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0)
            iso_raise_errno("cannot read %s", paths[i]);
        add_path(source, paths[i], &status);
    }
}

static void add_path(FileSource *source, const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode)) {
        add_folder(source, path);
        return;
    }
    if (!S_ISREG(status->st_mode))
        iso_raise(ISO_ERROR_PLAN, "%s is not a regular file; give it a source of its own", path);
    if (access(path, R_OK) != 0)
        iso_raise_errno("cannot read %s", path);
    ISO_APPEND(source->files, (File){.path = path, .size = status->st_size});
    ISO_APPEND(source->io->files, (FileIdentity){status->st_dev, status->st_ino});
}

static void close_pipe(void *source)
{
    close(((Source *)source)->wakeup);
}

static void open_pipe(FileSource *source, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    if (source->io->checkpoint_ms)
        iso_raise(ISO_ERROR_PLAN,
                  "%s cannot be read twice, so a job cannot resume from it; run without --state-dir", path);
    source->base.wakeup =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (source->base.wakeup < 0)
        iso_raise_errno("cannot read %s", path);
    iso_heap_defer(close_pipe, source);
    ISO_APPEND(source->files, (File){.path = standard ? "standard input" : path});
}

static Source *file_open(const Endpoint *endpoint, IoContext *io)
{
    FileSource *source = ISO_NEW(FileSource);
    *source = (FileSource){.base = {.type = &iso_file_source, .wakeup = -1}, .io = io};
    struct stat status = {0};
    if (strcmp(endpoint->name, "-") != 0 && stat(endpoint->name, &status) != 0)
        iso_raise_errno("cannot read %s%s", endpoint->name,
                        strchr(endpoint->name, '*') ? " (for several files, name their folder)" : "");
    if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        add_path(source, endpoint->name, &status);
    else
        open_pipe(source, endpoint->name);
    if (source->files.count == 0)
        iso_raise(ISO_ERROR_PLAN, "the folder %s has no files to read", endpoint->name);
    source->base.partition_count = (int)source->files.count;
    return &source->base;
}

static _Noreturn void raise_too_long(const File *file, int64_t offset)
{
    iso_raise(ISO_ERROR_DATA,
              "%s: a line near byte %lld is longer than 64 MiB; each object needs a line of its own",
              file->path, (long long)offset);
}

static Claim claim_from_pipe(FileSource *source, Chunk *chunk)
{
    File *file = &source->files.items[0];
    Buffer *rest = &source->rest;
    size_t before = rest->length;
    while (!source->pipe_ended && rest->length - before < source->io->batch_bytes &&
           poll(&(struct pollfd){source->base.wakeup, POLLIN, 0}, 1, 0) > 0) {
        ssize_t got = read(source->base.wakeup, iso_buffer_reserve(rest, source->io->batch_bytes),
                           source->io->batch_bytes);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            iso_raise_errno("cannot read %s", file->path);
        source->pipe_ended = got == 0;
        rest->length += MAX(got, 0);
    }
    const char *last =
        rest->length > before ? memrchr(rest->bytes + before, '\n', rest->length - before) : NULL;
    size_t whole = source->pipe_ended ? rest->length : last ? (size_t)(last + 1 - rest->bytes) : 0;
    if (rest->length - whole > LONGEST_LINE)
        raise_too_long(file, file->next);
    if (whole == 0)
        return source->pipe_ended ? CLAIM_END : CLAIM_IDLE;
    iso_chunk_begin(chunk);
    iso_buffer_append(&chunk->buffer, rest->bytes, whole);
    rest->length -= whole;
    memmove(rest->bytes, rest->bytes + whole, rest->length);
    chunk->offset = file->next;
    file->next += (int64_t)whole;
    return CLAIM_READY;
}

static Claim file_claim(Source *base, int partition, Chunk *chunk)
{
    FileSource *source = (FileSource *)base;
    File *file = &source->files.items[partition];
    if (base->wakeup >= 0)
        return claim_from_pipe(source, chunk);
    if (file->next >= file->size)
        return CLAIM_END;
    chunk->offset = file->next;
    chunk->size = MIN((int64_t)source->io->batch_bytes, file->size - file->next);
    file->next += chunk->size;
    return CLAIM_READY;
}

/* Appends up to `count` bytes. The file is opened each time, so a folder may hold more files than a process
 * may have open. */
static size_t read_at(const File *file, int64_t offset, size_t count, Buffer *buffer)
{
    count = MIN(count, (size_t)(file->size - offset));
    char *into = iso_buffer_reserve(buffer, count);
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        iso_raise_errno("cannot read %s", file->path);
    size_t done = 0;
    ssize_t got = 1;
    while (done < count && (got = pread(fd, into + done, count - done, offset + (int64_t)done)) > 0)
        done += got;
    close(fd);
    if (got < 0)
        iso_raise_errno("cannot read %s", file->path);
    if (done < count)
        iso_raise(ISO_ERROR_SYSTEM, "%s got shorter while it was being read", file->path);
    buffer->length += count;
    return count;
}

/* Returns where the chunk's first line starts in its buffer. */
static size_t read_lines(const File *file, Chunk *chunk)
{
    Buffer *buffer = &chunk->buffer;
    int64_t lead = chunk->offset > 0, offset = chunk->offset - lead;
    iso_chunk_begin(chunk);
    offset += (int64_t)read_at(file, offset, lead + chunk->size + LOOKAHEAD, buffer);
    size_t start = JSON_PADDING, searched = JSON_PADDING + lead + chunk->size - 1;
    if (lead) {
        const char *before = memchr(buffer->bytes + start, '\n', chunk->size);
        if (!before)
            return buffer->length;
        start = before + 1 - buffer->bytes;
    }
    const char *end;
    while (!(end = memchr(buffer->bytes + searched, '\n', buffer->length - searched)) &&
           offset < file->size) {
        searched = buffer->length;
        if (searched - chunk->size > LONGEST_LINE)
            raise_too_long(file, chunk->offset + chunk->size);
        offset += (int64_t)read_at(file, offset, searched, buffer);
    }
    if (end)
        buffer->length = end + 1 - buffer->bytes;
    return start;
}

static bool starts_with(const Buffer *buffer, size_t at, const char *mark)
{
    return buffer->length - at >= strlen(mark) && memcmp(buffer->bytes + at, mark, strlen(mark)) == 0;
}

static void file_fetch(Source *base, Chunk *chunk)
{
    const File *file = &((FileSource *)base)->files.items[chunk->partition];
    size_t start = base->wakeup >= 0 ? JSON_PADDING : read_lines(file, chunk);
    if (chunk->offset == 0 && starts_with(&chunk->buffer, start, BYTE_ORDER_MARK))
        start += strlen(BYTE_ORDER_MARK);
    if (chunk->offset == 0 && starts_with(&chunk->buffer, start, GZIP_MARK))
        iso_raise(ISO_ERROR_DATA, "%s is compressed with gzip; pipe it through zcat, and give the path \"-\"",
                  file->path);
    iso_chunk_end(chunk, start);
}

static const char *file_locate(Source *base, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    return iso_format("%s:%llu", ((FileSource *)base)->files.items[chunk->partition].path,
                      (unsigned long long)earlier + line + 1);
}

/* Tells a file that has been replaced from one that has only grown. */
static uint64_t hash_head(const File *file)
{
    Buffer head = {0};
    read_at(file, 0, MIN(file->next, HEAD_BYTES), &head);
    uint64_t hash = XXH3_64bits(head.bytes, head.length);
    iso_free(head.bytes);
    return hash;
}

static void file_save(Source *base, int partition, Buffer *out)
{
    const File *file = &((FileSource *)base)->files.items[partition];
    iso_put_text(out, (Text){file->path, strlen(file->path)});
    iso_put(out, file->next);
    iso_put(out, base->wakeup >= 0 ? 0 : hash_head(file));
}

static void file_load(Source *base, int partition, Reader *reader, bool ended)
{
    File *file = &((FileSource *)base)->files.items[partition];
    Text path = iso_get_text(reader);
    if (path.length != strlen(file->path) || memcmp(path.bytes, file->path, path.length) != 0)
        iso_raise(ISO_ERROR_STATE, "it read %.*s where there is now %s", (int)path.length, path.bytes,
                  file->path);
    file->next = (int64_t)iso_get(reader);
    if (file->next < 0 || file->next > file->size || iso_get(reader) != hash_head(file))
        iso_raise(ISO_ERROR_STATE, "%s is no longer the file that it read", file->path);
    if (ended && file->next != file->size)
        iso_raise(ISO_ERROR_STATE, "%s has grown since the job reached its end and closed its windows",
                  file->path);
}

const SourceType iso_file_source = {.open = file_open,
                                    .claim = file_claim,
                                    .fetch = file_fetch,
                                    .locate = file_locate,
                                    .save = file_save,
                                    .load = file_load};
