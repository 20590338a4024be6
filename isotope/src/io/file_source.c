/* Reads lines from a file, from each file under a folder, or from a pipe.
 * A chunk of a plain file is the lines that start within a range of bytes, so all threads read one file at
 * once. */
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/filesystem.h"
#include "io/line_stream.h"
#include "io/source.h"
#include "state/table.h"

#define LOOKAHEAD 1024 /* read past a chunk's range, in the hope of finding its last line's end */
#define HEAD_BYTES 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const char *path;
    int64_t size, next;
    const Value *attributes; /* in a SQL table */
    LineStream *stream;      /* for a pipe or gzip; `next` then counts the bytes that it has given */
    int64_t fresh_line;      /* a line starts here with no line feed before it, as the file once ended here */

    /* With checkpoints, for the digest of all that has been read. */
    XXH3_state_t *stream_digest;
    _Atomic uint64_t blocks;   /* the sum over those that end at or before `next` */
    int64_t saved_next, reach; /* at the last save: `next`, and the end of the last line read */
    uint64_t rest;             /* the sum over the further blocks up to there */
} File;

typedef struct {
    Source base;
    IoContext *io;
    const Endpoint *endpoint;
    ISO_LIST(File *) files;

    Table seen; /* the paths that a watched folder has had */
    Pool pool;
    Arena scratch;
    double listed_ms;
} FileSource;

static Value text_value(const char *text)
{
    return (Value){.cell.text = {text, strlen(text)}};
}

static char *absolute(const char *path)
{
    char folder[PATH_MAX];
    return *path != '/' && getcwd(folder, sizeof folder) ? iso_format("%s/%s", folder, path)
                                                         : iso_format("%s", path);
}

static const Value *describe_file(const FilesystemSettings *settings, ListedFile file)
{
    Value *values = ISO_NEW_ARRAY(Value, FILE_FIRST_PARTITION + settings->partition_keys.count);
    const char *slash = strrchr(file.path, '/');

    values[FILE_PATH] = text_value(absolute(file.path));
    values[FILE_NAME] = text_value(slash ? slash + 1 : file.path);
    values[FILE_SIZE].cell.integer = file.size;
    values[FILE_MODIFIED].cell.integer = file.modified_ms;
    for (int k = 0; k < (int)settings->partition_keys.count; k++)
        values[FILE_FIRST_PARTITION + k] = iso_partition_value(settings, file.path, k);
    return values;
}

static File *add_file(FileSource *source, ListedFile listed)
{
    const FilesystemSettings *settings = source->endpoint->settings;
    File *file = ISO_NEW(File);

    *file = (File){listed.path, listed.size, .attributes = settings ? describe_file(settings, listed) : NULL};
    ISO_APPEND(source->files, file);
    source->base.partition_count++;
    return file;
}

/* The pattern may match the file, or any folder that it is in. */
static bool is_wanted(const FileSource *source, const char *path)
{
    const FilesystemSettings *settings = source->endpoint->settings;
    if (!settings || !settings->pattern)
        return true;
    char *whole = absolute(path);
    bool wanted = false;
    for (size_t end = strlen(whole) - strlen(path) + strlen(settings->path); !wanted && end <= strlen(whole);
         end++)
        wanted =
            (!whole[end] || whole[end] == '/') && iso_name_matches(settings->pattern, (Text){whole, end});
    iso_free(whole);
    return wanted;
}

/* True the first time that a watched folder is asked. */
static bool is_new(FileSource *source, Text path)
{
    if (!source->base.grows)
        return true;
    const Row *key = iso_row_of_cell(TYPE_OF(STRING), (Cell){.text = path}, &source->scratch);
    uint32_t known = source->seen.count;
    iso_table_get(&source->seen, &source->pool, iso_row_hash(key, 0), key);
    iso_arena_reset(&source->scratch);
    return source->seen.count > known;
}

static void add_files(FileSource *source)
{
    const Format *framing = source->endpoint->framing;
    FileList list = {0};
    iso_files_list(source->endpoint->name, &list);
    Buffer head = {0};
    for (size_t i = 0; i < list.count; i++, head.length = 0) {
        const char *path = list.items[i].path;
        if (!is_new(source, (Text){path, strlen(path)}) || !is_wanted(source, path)) {
            iso_free((void *)path);
            continue;
        }
        File *file = add_file(source, list.items[i]);
        if (iso_file_read_at(path, 0, 1, &head) &&
            (*head.bytes == GZIP_FIRST_BYTE || (framing && framing->frame))) {
            file->stream_digest = source->io->checkpoint_ms ? iso_digest_new() : NULL;
            file->stream = iso_stream_open(path, -1, file->stream_digest, framing);
        }
    }
    iso_free(head.bytes);
    iso_free(list.items);
    source->listed_ms = iso_clock_steady_ms();
}

static void file_tend(Source *base)
{
    FileSource *source = (FileSource *)base;
    const FilesystemSettings *settings = source->endpoint->settings;
    if (base->grows && iso_clock_steady_ms() - source->listed_ms >= (double)settings->monitor_ms)
        add_files(source);
}

static void file_drain(Source *base)
{
    if (base->grows)
        add_files((FileSource *)base);
    base->grows = false;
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
    source->base.live = true;
    path = standard ? "standard input" : path;
    add_file(source, (ListedFile){.path = path})->stream =
        iso_stream_open(path, source->base.wakeup, NULL, source->endpoint->framing);
}

static Source *file_open(const Endpoint *endpoint, IoContext *io)
{
    FileSource *source = ISO_NEW(FileSource);
    *source = (FileSource){.base = {.type = &iso_file_source, .wakeup = -1}, .io = io, .endpoint = endpoint};
    struct stat status = {0};
    if (strcmp(endpoint->name, "-") != 0 && stat(endpoint->name, &status) != 0)
        iso_raise_errno("cannot read %s%s", endpoint->name,
                        strchr(endpoint->name, '*') ? " (for several files, name their folder)" : "");
    const FilesystemSettings *settings = endpoint->settings;
    bool listable = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
    source->base.live = source->base.grows = listable && settings && settings->monitor_ms;
    if (listable)
        add_files(source);
    else
        open_pipe(source, endpoint->name);
    if (source->files.count == 0 && !settings)
        iso_raise(ISO_ERROR_PLAN, "the folder %s has no files to read", endpoint->name);
    source->base.sequential = settings != NULL;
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
    File *file = chunk->owner = source->files.items[partition];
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

/* Adds the blocks that end within a chunk. `bytes` are those of its range. */
static void digest_chunk(File *file, const Chunk *chunk, const char *bytes)
{
    int64_t first = chunk->offset / DIGEST_BLOCK, end = (chunk->offset + chunk->size) / DIGEST_BLOCK;
    if (first < end && chunk->offset % DIGEST_BLOCK) {
        file->blocks += iso_digest_file_blocks(file->path, first, (first + 1) * DIGEST_BLOCK);
        first++;
    }
    if (first < end)
        file->blocks += iso_digest_blocks(
            (Text){bytes + (first * DIGEST_BLOCK - chunk->offset), (end - first) * DIGEST_BLOCK}, first);
}

/* Returns where the chunk's first line starts in its buffer. */
static size_t read_lines(File *file, Chunk *chunk, bool digests)
{
    Buffer *buffer = &chunk->buffer;
    int64_t lead = chunk->offset != file->fresh_line, offset = chunk->offset - lead;
    iso_chunk_begin(chunk);
    offset += (int64_t)read_at(file, offset, lead + chunk->size + LOOKAHEAD, buffer);
    if (digests)
        digest_chunk(file, chunk, buffer->bytes + RECORD_PADDING + lead);
    size_t start = RECORD_PADDING, searched = RECORD_PADDING + lead + chunk->size - 1;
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
        if (searched - chunk->size > RECORD_MAX_BYTES)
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
    FileSource *source = (FileSource *)base;
    File *file = chunk->owner;
    size_t start = file->stream ? RECORD_PADDING : read_lines(file, chunk, source->io->checkpoint_ms);
    if (chunk->offset == 0 && starts_with(&chunk->buffer, start, BYTE_ORDER_MARK))
        start += strlen(BYTE_ORDER_MARK);
    iso_chunk_end(chunk, start);
    chunk->values.starts_file = chunk->offset == 0;
}

static Value file_attribute(Source *base, const Chunk *chunk, int number, uint64_t record, Arena *arena)
{
    (void)base, (void)record, (void)arena;
    return ((const File *)chunk->owner)->attributes[number];
}

static const char *file_locate(Source *base, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    return iso_format("%s:%llu", ((FileSource *)base)->files.items[chunk->partition]->path,
                      (unsigned long long)earlier + line + 1);
}

static const char *file_describe(Source *base, int partition)
{
    return ((FileSource *)base)->files.items[partition]->path;
}

/* A stream's length is not known before its end. */
static int64_t file_lag(Source *base, int partition)
{
    const File *file = ((FileSource *)base)->files.items[partition];

    return file->stream ? 0 : file->size - file->next;
}

/* The end of the line that the last chunk ended in. */
static int64_t find_reach(const File *file)
{
    if (file->next == file->fresh_line)
        return file->next;
    Buffer piece = {0};
    const char *end = NULL;
    int64_t at = file->next - 1;
    while (!end && at < file->size) {
        piece.length = 0;
        read_at(file, at, DIGEST_BLOCK, &piece);
        end = memchr(piece.bytes, '\n', piece.length);
        at += end ? end + 1 - piece.bytes : (int64_t)piece.length;
    }
    iso_free(piece.bytes);
    return at;
}

static uint64_t digest_of(const File *file)
{
    return file->stream_digest ? XXH3_64bits_digest(file->stream_digest) : file->blocks + file->rest;
}

static void settle_digest(File *file, int64_t reach)
{
    file->saved_next = file->next;
    file->reach = reach;
    file->rest = iso_digest_file_blocks(file->path, file->next / DIGEST_BLOCK, reach);
}

static void file_save(Source *base, int partition, Buffer *out)
{
    FileSource *source = (FileSource *)base;
    File *file = source->files.items[partition];
    if (!file->stream && source->io->checkpoint_ms && file->saved_next != file->next)
        settle_digest(file, find_reach(file));
    iso_put_text(out, (Text){file->path, strlen(file->path)});
    iso_put(out, file->next);
    iso_put(out, digest_of(file));
    iso_put(out, file->reach);
}

/* A folder's new files come after those that it had, whatever their names. */
static File *bring_forward(FileSource *source, size_t partition, Text path, bool may_be_gone)
{
    File **files = source->files.items;
    size_t found = partition;
    while (found < source->files.count && (path.length != strlen(files[found]->path) ||
                                           memcmp(path.bytes, files[found]->path, path.length) != 0))
        found++;
    if (found == source->files.count && !may_be_gone)
        iso_raise(ISO_ERROR_STATE, "%.*s, which it read, is gone", (int)path.length, path.bytes);
    if (found == source->files.count) {
        is_new(source, path);
        add_file(source, (ListedFile){.path = iso_format("%.*s", (int)path.length, path.bytes)});
        files = source->files.items;
    }
    File *displaced = files[partition];
    files[partition] = files[found];
    files[found] = displaced;
    return files[partition];
}

/* All that format 1 knows of a file. */
static uint64_t hash_head(const File *file)
{
    Buffer head = {0};
    read_at(file, 0, MIN(file->next, HEAD_BYTES), &head);
    uint64_t hash = XXH3_64bits(head.bytes, head.length);
    iso_free(head.bytes);
    return hash;
}

static void digest_again(File *file, int64_t reach)
{
    file->blocks = iso_digest_file_blocks(file->path, 0, file->next / DIGEST_BLOCK * DIGEST_BLOCK);
    settle_digest(file, reach);
}

/* Goes to the end of the last line read, which need not have had its line feed. */
static void resume_at_reach(File *file)
{
    file->blocks += iso_digest_file_blocks(file->path, file->next / DIGEST_BLOCK,
                                           file->reach / DIGEST_BLOCK * DIGEST_BLOCK);
    file->fresh_line = file->next = file->reach;
    settle_digest(file, file->reach);
}

static bool file_load(Source *base, int partition, Reader *reader, bool ended)
{
    FileSource *source = (FileSource *)base;
    if (!reader)
        return source->files.items[partition]->size > 0;
    File *file = bring_forward(source, partition, iso_get_text(reader), base->grows && ended);
    bool whole = source->io->restored_format >= 2;
    file->next = (int64_t)iso_get(reader);
    uint64_t digest = iso_get(reader);
    int64_t reach = whole ? (int64_t)iso_get(reader) : file->next;
    /* A watched folder's files are read once, whatever becomes of them. */
    if (base->grows && ended) {
        *file = (File){.path = file->path};
        return false;
    }
    int64_t left = file->next < 0       ? -1
                   : file->stream       ? iso_stream_skip(file->stream, file->next)
                   : reach < file->next ? -1
                                        : file->size - reach;
    if (left >= 0 && !file->stream)
        digest_again(file, whole || ended ? reach : find_reach(file));
    if (left < 0 || digest != (whole ? digest_of(file) : hash_head(file)))
        iso_raise(ISO_ERROR_STATE, "%s is no longer the file that it read", file->path);
    if (file->stream)
        return left > 0;
    resume_at_reach(file);
    return file->next < file->size;
}

const SourceType iso_file_source = {.name = "file",
                                    .open = file_open,
                                    .claim = file_claim,
                                    .fetch = file_fetch,
                                    .attribute = file_attribute,
                                    .locate = file_locate,
                                    .describe = file_describe,
                                    .lag = file_lag,
                                    .save = file_save,
                                    .load = file_load,
                                    .on = {[SOURCE_ROUND] = file_tend, [SOURCE_DRAIN] = file_drain},
                                    .reads_files = true};
