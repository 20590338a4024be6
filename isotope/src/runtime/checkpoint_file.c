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
#define VERSION 2

typedef struct {
    char magic[8];
    uint64_t version, length, checksum;
} Header;

_Static_assert(sizeof(Header) == CHECKPOINT_HEADER_BYTES, "the header is four words");

static void unlock(void *resource)
{
    StateFolder *folder = resource;

    if (folder->draft >= 0) {
        close(folder->draft);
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
                           -1};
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

CheckpointFile *iso_checkpoint_file_read(const char *path)
{
    CheckpointFile *file = ISO_NEW(CheckpointFile);

    iso_heap_defer(iso_checkpoint_file_close, file);
    if (!map_file(path, file))
        return file;

    const Header *header = file->mapping;
    size_t size = file->size;

    if (!header || size < sizeof *header || memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        iso_raise(ISO_ERROR_STATE, "it is damaged, or not a checkpoint: its header is wrong");
    if (header->version < 1 || header->version > VERSION)
        iso_raise(ISO_ERROR_STATE, "it has format %llu, and this Isotope reads formats 1 to %d",
                  (unsigned long long)header->version, VERSION);
    if (header->length != size - sizeof *header)
        iso_raise(ISO_ERROR_STATE, "it is damaged: it has %zu bytes where its header says %llu", size,
                  (unsigned long long)header->length + sizeof *header);
    if (XXH3_64bits(header + 1, header->length) != header->checksum)
        iso_raise(ISO_ERROR_STATE, "it is damaged: its checksum does not match");
    const uint64_t *body = (const uint64_t *)(header + 1);
    file->body = (Reader){body, body + header->length / sizeof *body};
    file->format = (int)header->version;
    return file;
}

void iso_checkpoint_file_move(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        iso_raise_errno("cannot rename %s to %s", from, to);
    iso_sync_folder_of(to);
}

static _Noreturn void raise_unwritten(const StateFolder *folder)
{
    iso_raise_errno("cannot write a checkpoint in %s (the previous one is intact)", folder->folder);
}

void iso_checkpoint_file_begin(StateFolder *folder)
{
    folder->draft = open(folder->partial, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (folder->draft < 0)
        raise_unwritten(folder);
}

static void write_at(const StateFolder *folder, size_t offset, Text bytes)
{
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count =
            pwrite(folder->draft, bytes.bytes + done, bytes.length - done, (off_t)(offset + done));

        if (count < 0 && errno != EINTR)
            raise_unwritten(folder);
        done += MAX(count, 0);
    }
}

void iso_checkpoint_file_put(const StateFolder *folder, size_t offset, Text piece)
{
    write_at(folder, sizeof(Header) + offset, piece);
}

/* The pieces came from several threads and in any order, so they are read back. */
static uint64_t sum_body(const StateFolder *folder, size_t length)
{
    char bytes[64 * 1024];
    XXH3_state_t hash;

    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    for (size_t done = 0; done < length;) {
        ssize_t count =
            pread(folder->draft, bytes, MIN(sizeof bytes, length - done), (off_t)(sizeof(Header) + done));

        if (count == 0)
            errno = EIO;
        if (count <= 0 && errno != EINTR)
            raise_unwritten(folder);
        XXH3_64bits_update(&hash, bytes, MAX(count, 0));
        done += MAX(count, 0);
    }
    return XXH3_64bits_digest(&hash);
}

void iso_checkpoint_file_finish(StateFolder *folder, size_t length, const char *path)
{
    Header header = {MAGIC, VERSION, length, sum_body(folder, length)};

    write_at(folder, 0, (Text){(const char *)&header, sizeof header});
    if (fsync(folder->draft) != 0)
        raise_unwritten(folder);
    close(folder->draft);
    folder->draft = -1;
    iso_checkpoint_file_move(folder->partial, path);
}
