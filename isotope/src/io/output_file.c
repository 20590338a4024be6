/* Opens, locks and replaces the files that sinks write. */
#include "io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/files.h"

#define APPENDING (O_WRONLY | O_APPEND | O_CLOEXEC)

/* Without the mark, the next run takes the file for a finished one, which loses nothing. */
static void mark_stopped(const OutputFile *file)
{
    struct stat status;
    unlink(file->stopped);
    int mark = fstat(file->fd, &status) == 0 && status.st_size > 0
                   ? open(file->stopped, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                   : -1;
    if (mark < 0)
        return;
    futimens(mark, (struct timespec[]){status.st_mtim, status.st_mtim});
    close(mark);
}

static bool is_marked_stopped(const OutputFile *file, const struct stat *status)
{
    struct stat mark;
    return lstat(file->stopped, &mark) == 0 && mark.st_mtim.tv_sec == status->st_mtim.tv_sec &&
           mark.st_mtim.tv_nsec == status->st_mtim.tv_nsec;
}

static bool undo(const OutputFile *file)
{
    if (file->beside)
        unlink(file->partial);
    if (file->set_aside)
        return rename(file->previous, file->path) == 0;
    return file->beside || (file->created ? unlink(file->path) : ftruncate(file->fd, 0)) == 0;
}

static void release(void *resource)
{
    const OutputFile *file = resource;
    if (!file->kept)
        undo(file);
    else if (file->unfinished && !file->beside)
        mark_stopped(file);
    if (file->fd >= 0)
        close(file->fd);
    if (file->earlier >= 0)
        close(file->earlier);
}

/* Another job may have replaced the file between its opening and its locking. */
static struct stat lock(OutputFile *file, const char *path)
{
    struct stat status, named;
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        iso_raise_errno("cannot write %s", file->written);
    if ((flock(file->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || stat(path, &named) != 0 ||
        named.st_ino != status.st_ino)
        iso_raise(ISO_ERROR_SYSTEM, "another job is writing %s", file->name);
    file->inode = status.st_ino;
    file->size = status.st_size;
    return status;
}

static const char *hidden_sibling(const char *path, const char *ending)
{
    const char *name = strrchr(path, '/') + 1;
    return iso_format("%.*s.%.240s.%s", (int)(name - path), path, name, ending);
}

/* A link stays, and the file behind it is replaced. */
static OutputFile *open_path(const char *name, struct stat *status)
{
    OutputFile *file = ISO_NEW(OutputFile);
    *file = (OutputFile){name, name, .fd = -1, .earlier = -1, .kept = true};
    iso_heap_defer(release, file);
    file->created = access(name, F_OK) != 0;
    file->fd = open(name, APPENDING | O_CREAT, 0666);
    *status = lock(file, name);
    char real[PATH_MAX];
    if (!realpath(name, real))
        iso_raise_errno("cannot write %s", name);
    file->path = iso_format("%s", real);
    file->partial = hidden_sibling(real, "partial");
    file->previous = hidden_sibling(real, "previous");
    file->stopped = hidden_sibling(real, "stopped");
    return file;
}

static void open_beside(OutputFile *file, int flags)
{
    file->earlier = file->fd;
    file->written = file->partial;
    file->fd = open(file->partial, APPENDING | O_NOFOLLOW | flags, 0600);
    file->beside = true;
    lock(file, file->partial);
}

static void move_into_place(OutputFile *file)
{
    if (rename(file->partial, file->path) != 0)
        iso_raise_errno("cannot replace %s", file->name);
    file->beside = false;
    file->written = file->name;
}

/* Only root can give a file away, and a user can keep only a group of their own. */
static bool copy_owner(int fd, const struct stat *status)
{
    return fchown(fd, status->st_uid, status->st_gid) == 0 || fchown(fd, -1, status->st_gid) == 0;
}

OutputFile *iso_output_file_create(const char *name)
{
    struct stat earlier;
    OutputFile *file = open_path(name, &earlier);
    if (earlier.st_size > 0) {
        unlink(file->partial);
        open_beside(file, O_CREAT | O_EXCL);
    }
    file->kept = false;
    file->unfinished = true;
    if (!file->beside)
        return file;
    copy_owner(file->fd, &earlier);
    if (fchmod(file->fd, earlier.st_mode & 07777) != 0 && errno != EPERM)
        iso_raise_errno("cannot give %s the mode of %s", file->partial, name);
    file->set_aside = is_marked_stopped(file, &earlier) && rename(file->path, file->previous) == 0;
    if (file->set_aside)
        move_into_place(file);
    return file;
}

/* The job may have ended, and moved its file into place, after its last checkpoint. */
OutputFile *iso_output_file_reopen(const char *name, bool beside)
{
    struct stat status;
    OutputFile *file = open_path(name, &status);
    if (beside && access(file->partial, F_OK) == 0) {
        open_beside(file, 0);
        if (status.st_size == 0)
            move_into_place(file);
    } else if (file->created) {
        unlink(file->path);
        return NULL;
    }
    file->unfinished = file->beside || is_marked_stopped(file, &status);
    return file;
}

void iso_output_file_cut(OutputFile *file, uint64_t length)
{
    if (file->size > length && ftruncate(file->fd, (off_t)length) != 0)
        iso_raise_errno("cannot cut %s back to the checkpoint", file->written);
}

static void keep(OutputFile *file)
{
    if (file->set_aside)
        unlink(file->previous);
    file->set_aside = false;
    file->kept = true;
}

void iso_output_file_sync(OutputFile *file)
{
    if (fdatasync(file->fd) != 0)
        iso_raise_errno("cannot sync %s", file->written);
    if (!file->kept)
        iso_sync_folder_of(file->path);
    keep(file);
}

/* A network file system may report a failed write only when a descriptor is closed. */
void iso_output_file_finish(OutputFile *file, bool complete)
{
    if (close(fcntl(file->fd, F_DUPFD_CLOEXEC, 0)) != 0)
        iso_raise_errno("cannot write %s", file->written);
    bool durable = file->kept;
    if (complete && file->beside) {
        move_into_place(file);
        file->kept = true;
        if (durable)
            iso_sync_folder_of(file->path);
    }
    if (complete)
        unlink(file->stopped);
    file->unfinished = !complete;
    keep(file);
}
