/* Reads and writes checkpoint files. */
#include "runtime/checkpoint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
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

static void unlock(void *folder)
{
    close(((StateFolder *)folder)->lock);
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
    *state = (StateFolder){
        folder, iso_format("%s/checkpoint", folder), iso_format("%s/checkpoint.pending", folder),
        iso_format("%s/checkpoint.partial", folder), open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (state->lock < 0)
        iso_raise_errno("cannot open %s", folder);
    iso_heap_defer(unlock, state);
    if (flock(state->lock, LOCK_EX | LOCK_NB) != 0)
        iso_raise(ISO_ERROR_SYSTEM, "another job is using the state folder %s", folder);
    return state;
}

Reader iso_checkpoint_file_read(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT)
            iso_raise_errno("cannot read it");
        return (Reader){0};
    }
    size_t size = status.st_size;
    Header *header = iso_alloc(size + sizeof *header);
    FILE *file = fopen(path, "rbe");
    bool whole = file && fread(header, 1, size, file) == size;
    if (file)
        fclose(file);
    if (!whole)
        iso_raise_errno("cannot read it");
    if (size < sizeof *header || memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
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
    return (Reader){body, body + header->length / sizeof *body};
}

int iso_checkpoint_file_format(Reader body)
{
    return (int)((const Header *)body.at)[-1].version;
}

void iso_checkpoint_file_free(Reader body)
{
    if (body.at)
        iso_free((Header *)body.at - 1);
}

void iso_checkpoint_file_move(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        iso_raise_errno("cannot rename %s to %s", from, to);
    iso_sync_folder_of(to);
}

void iso_checkpoint_file_write(const StateFolder *folder, const char *path, const Buffer *parts, size_t count)
{
    Header header = {MAGIC, .version = VERSION};
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    for (size_t i = 0; i < count; i++) {
        XXH3_64bits_update(&hash, parts[i].bytes, parts[i].length);
        header.length += parts[i].length;
    }
    header.checksum = XXH3_64bits_digest(&hash);

    int fd = open(folder->partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = fd >= 0 && iso_write_all(fd, (Text){(const char *)&header, sizeof header});
    for (size_t i = 0; written && i < count; i++)
        written = iso_write_all(fd, (Text){parts[i].bytes, parts[i].length});
    written = written && fsync(fd) == 0;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (!written) {
        unlink(folder->partial);
        errno = cause;
        iso_raise_errno("cannot write a checkpoint in %s (the previous one is intact)", folder->folder);
    }
    iso_checkpoint_file_move(folder->partial, path);
}
