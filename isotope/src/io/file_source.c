/* Reads JSON Lines from a file, from each file under a folder, or from a pipe.
 * A chunk of a plain file is the lines that start within a range of bytes, so all threads read one file at
 * once. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "io/line_stream.h"
#include "io/source.h"

#define LOOKAHEAD 1024 /* read past a chunk's range, in the hope of finding its last line's end */
#define HEAD_BYTES 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const char *path;
    int64_t size, next;
    LineStream *stream; /* for a pipe or gzip; `next` then counts the bytes that it has given */
} File;

typedef struct {
    Source base;
    IoContext *io;
    ISO_LIST(File) files;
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
    Buffer head = {0};
    bool compressed = iso_file_read_at(path, 0, 1, &head) && *head.bytes == GZIP_FIRST_BYTE;
    iso_free(head.bytes);
    ISO_APPEND(source->files,
               (File){path, status->st_size, .stream = compressed ? iso_stream_open(path, -1) : NULL});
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
    path = standard ? "standard input" : path;
    ISO_APPEND(source->files, (File){path, .stream = iso_stream_open(path, source->base.wakeup)});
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

static Claim claim_from_stream(File *file, size_t enough, Chunk *chunk)
{
    iso_chunk_begin(chunk);
    size_t taken = iso_stream_ended(file->stream) ? 0 : iso_stream_take(file->stream, enough, &chunk->buffer);
    chunk->offset = file->next;
    file->next += (int64_t)taken;
    return taken ? CLAIM_READY : iso_stream_ended(file->stream) ? CLAIM_END : CLAIM_IDLE;
}

static Claim file_claim(Source *base, int partition, Chunk *chunk)
{
    FileSource *source = (FileSource *)base;
    File *file = &source->files.items[partition];
    if (file->stream)
        return claim_from_stream(file, source->io->batch_bytes, chunk);
    if (file->next >= file->size)
        return CLAIM_END;
    chunk->offset = file->next;
    chunk->size = MIN((int64_t)source->io->batch_bytes, file->size - file->next);
    file->next += chunk->size;
    return CLAIM_READY;
}

/* Appends up to `count` bytes, of those that the file had at the start. */
static size_t read_at(const File *file, int64_t offset, size_t count, Buffer *buffer)
{
    count = MIN(count, (size_t)(file->size - offset));
    if (iso_file_read_at(file->path, offset, count, buffer) < count)
        iso_raise(ISO_ERROR_SYSTEM, "%s got shorter while it was being read", file->path);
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
            iso_raise_long_line(file->path, chunk->offset + chunk->size);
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
    size_t start = file->stream ? JSON_PADDING : read_lines(file, chunk);
    if (chunk->offset == 0 && starts_with(&chunk->buffer, start, BYTE_ORDER_MARK))
        start += strlen(BYTE_ORDER_MARK);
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
    int64_t left = file->next < 0 ? -1
                   : file->stream ? iso_stream_skip(file->stream, file->next)
                                  : file->size - file->next;
    if (left < 0 || iso_get(reader) != hash_head(file))
        iso_raise(ISO_ERROR_STATE, "%s is no longer the file that it read", file->path);
    if (ended && left > 0)
        iso_raise(ISO_ERROR_STATE, "%s has grown since the job reached its end and closed its windows",
                  file->path);
}

const SourceType iso_file_source = {.open = file_open,
                                    .claim = file_claim,
                                    .fetch = file_fetch,
                                    .locate = file_locate,
                                    .save = file_save,
                                    .load = file_load};
