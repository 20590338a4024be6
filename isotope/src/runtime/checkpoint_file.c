/* Reads and writes checkpoint files. */
#include "runtime/checkpoint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/files.h"

#define MAGIC "ISOTOPE\n"
#define FORMAT 2

static void unlock(void *resource)
{
    StateFolder *folder = resource;

    if (folder->fd >= 0) {
        close(folder->fd);
        unlink(folder->partial);
    }
    close(folder->lock);
}

StateFolder *iso_state_folder_open(const char *folder)
{
    char *parent = iso_format("%s/", folder);
    for (char *slash = parent; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            iso_raise_errno("cannot create %s", parent);
    }
    StateFolder *state = ISO_NEW(StateFolder);
    *state = (StateFolder){folder,
                           iso_format("%s/checkpoint", folder),
                           iso_format("%s/checkpoint.pending", folder),
                           iso_format("%s/checkpoint.partial", folder),
                           open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                           .fd = -1};
    if (state->lock < 0)
        iso_raise_errno("cannot open %s", folder);
    iso_heap_defer(unlock, state);
    if (flock(state->lock, LOCK_EX | LOCK_NB) != 0)
        iso_raise(ISO_ERROR_SYSTEM, "another job is using the state folder %s", folder);
    return state;
}

void iso_checkpoint_file_close(void *resource)
{
    CheckpointFile *file = resource;

    if (file->mapping)
        munmap(file->mapping, file->size);
    *file = (CheckpointFile){0};
}

/* False if there is no such file. */
static bool map_file(const char *path, CheckpointFile *file)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0 && errno == ENOENT)
        return false;

    void *mapping = fd < 0 || fstat(fd, &status) != 0 ? MAP_FAILED
                    : status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                                     : NULL;
    int cause = errno;

    if (fd >= 0)
        close(fd);
    errno = cause;
    if (mapping == MAP_FAILED)
        iso_raise_errno("cannot read it");
    *file = (CheckpointFile){.mapping = mapping, .size = status.st_size};
    return true;
}

static uint64_t sum_piece(Text piece, uint64_t offset)
{
    return XXH3_64bits_withSeed(piece.bytes, piece.length, offset);
}

uint64_t iso_checkpoint_checksum(uint64_t format, Text body)
{
    uint64_t sum = 0;

    if (format == 1)
        return XXH3_64bits(body.bytes, body.length);
    for (size_t at = 0, length; at < body.length; at += length) {
        PieceHead head;

        length = body.length - at;
        if (length >= sizeof head) {
            memcpy(&head, body.bytes + at, sizeof head);
            length = head.words < length / sizeof(uint64_t)
                         ? MIN(length, sizeof head + head.words * sizeof(uint64_t))
                         : length;
        }
        sum += sum_piece((Text){body.bytes + at, length}, at);
    }
    return sum;
}

static void check_header(const CheckpointHeader *header)
{
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        iso_raise(ISO_ERROR_STATE, "it is damaged, or not a checkpoint: its header is wrong");
    if (header->format < 1 || header->format > FORMAT)
        iso_raise(ISO_ERROR_STATE, "it has format %llu, and this Isotope reads formats 1 to %d",
                  (unsigned long long)header->format, FORMAT);
}

CheckpointFile *iso_checkpoint_file_read(const StateFolder *folder, bool pending)
{
    CheckpointFile *file = ISO_NEW(CheckpointFile);
    CheckpointHeader header = {0};

    iso_heap_defer(iso_checkpoint_file_close, file);
    if (!map_file(pending ? folder->pending : folder->current, file))
        return file;
    if (file->size >= sizeof header)
        memcpy(&header, file->mapping, sizeof header);
    check_header(&header);
    if (pending && file->size == sizeof header) {
        iso_checkpoint_file_close(file);
        map_file(folder->current, file);
    }
    if (file->size < sizeof header || header.length > file->size - sizeof header ||
        (header.format == 1 && header.length < file->size - sizeof header))
        iso_raise(ISO_ERROR_STATE, "it is damaged: it has %zu bytes where its header says %llu", file->size,
                  (unsigned long long)header.length + sizeof header);

    const uint64_t *body = (const uint64_t *)((const CheckpointHeader *)file->mapping + 1);
    if (iso_checkpoint_checksum(header.format, (Text){(const char *)body, header.length}) != header.checksum)
        iso_raise(ISO_ERROR_STATE, "it is damaged: its checksum does not match");
    file->header = header;
    file->body = (Reader){body, body + header.length / sizeof *body};
    return file;
}

static _Noreturn void raise_unwritten(const StateFolder *folder)
{
    iso_raise_errno("cannot write a checkpoint in %s (the previous one is intact)", folder->folder);
}

static CheckpointHeader header_of(const StateFolder *folder)
{
    return (CheckpointHeader){MAGIC, FORMAT, folder->length, folder->checksum};
}

void iso_checkpoint_file_begin(StateFolder *folder)
{
    folder->is_new = true;
    folder->length = folder->checksum = 0;
    folder->fd = open(folder->partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (folder->fd < 0)
        raise_unwritten(folder);
}

/* A second link is somebody's copy. */
bool iso_checkpoint_file_reopen(StateFolder *folder)
{
    CheckpointHeader expected = header_of(folder), found;
    off_t end = (off_t)(sizeof expected + expected.length);
    struct stat status;
    int fd = open(folder->current, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    bool same = fd >= 0 && fstat(fd, &status) == 0 && status.st_nlink == 1 && status.st_size >= end &&
                pread(fd, &found, sizeof found, 0) == sizeof found &&
                memcmp(&found, &expected, sizeof found) == 0 &&
                (status.st_size == end || ftruncate(fd, end) == 0);

    if (!same && fd >= 0)
        close(fd);
    folder->is_new = false;
    folder->fd = same ? fd : -1;
    return same;
}

static bool write_at(int fd, size_t offset, Text bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = pwrite(fd, bytes.bytes + done, bytes.length - done, (off_t)(offset + done));

        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

void iso_checkpoint_file_append(StateFolder *folder, Text piece)
{
    size_t offset = atomic_fetch_add(&folder->length, piece.length);

    folder->checksum += sum_piece(piece, offset);
    if (!write_at(folder->fd, sizeof(CheckpointHeader) + offset, piece))
        raise_unwritten(folder);
}

void iso_checkpoint_file_sync(const StateFolder *folder)
{
    if (fdatasync(folder->fd) != 0)
        raise_unwritten(folder);
}

static void write_header(const StateFolder *folder, const char *path, int flags, CheckpointHeader header)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    bool written =
        fd >= 0 && write_at(fd, 0, (Text){(const char *)&header, sizeof header}) && fdatasync(fd) == 0;
    int cause = errno;

    if (fd >= 0)
        close(fd);
    errno = cause;
    if (!written)
        raise_unwritten(folder);
}

static void move_file(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        iso_raise_errno("cannot rename %s to %s", from, to);
    iso_sync_folder_of(to);
}

void iso_checkpoint_file_finish(StateFolder *folder, bool pending)
{
    if (!folder->is_new)
        iso_checkpoint_file_sync(folder);
    if (folder->is_new || pending) {
        write_header(folder, folder->partial, folder->is_new ? 0 : O_CREAT | O_TRUNC, header_of(folder));
        move_file(folder->partial, pending ? folder->pending : folder->current);
    } else {
        write_header(folder, folder->current, 0, header_of(folder));
    }
    close(folder->fd);
    folder->fd = -1;
}

void iso_checkpoint_file_promote(const StateFolder *folder)
{
    Buffer start = {0};
    CheckpointHeader header;

    if (iso_file_read_at(folder->pending, 0, sizeof header + 1, &start) == sizeof header) {
        memcpy(&header, start.bytes, sizeof header);
        write_header(folder, folder->current, 0, header);
        if (unlink(folder->pending) != 0)
            iso_raise_errno("cannot remove %s", folder->pending);
        iso_sync_folder_of(folder->pending);
    } else {
        move_file(folder->pending, folder->current);
    }
    iso_free(start.bytes);
}
