/* Scratch folders. Each holds a marker file that its run keeps locked, which tells live from abandoned. */
#include "harness/core/workdir.h"

#include "harness/core/cleanup.h"
#include "harness/core/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "assay-"
#define MARKER ".assay-run"

const char *assay_temporary_dir(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir ? dir : "/tmp";
}

bool assay_workdir_open(WorkDir *dir, const char *parent, Error *error)
{
    parent = parent ? parent : assay_temporary_dir();
    if (!assay_dir_make(parent, error))
        return false;
    OWNED char *absolute = realpath(parent, NULL);
    *dir = (WorkDir){.path = assay_format("%s/" PREFIX "XXXXXX", absolute ? absolute : parent), .lock = -1};
    assay_cleanup_hold();
    if (mkdtemp(dir->path)) {
        dir->cleanup = assay_dir_remove_later(dir->path);
        OWNED char *marker = assay_format("%s/" MARKER, dir->path);
        dir->lock = open(marker, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    }
    assay_cleanup_release();
    if (dir->lock >= 0 && flock(dir->lock, LOCK_EX) == 0 && chmod(dir->path, 0711) == 0)
        return true;
    assay_error_set(error, "cannot make a work folder in %s: %m; choose another with --work-dir", parent);
    assay_workdir_close(dir);
    return false;
}

void assay_workdir_close(WorkDir *dir)
{
    if (!dir->path)
        return;
    assay_cleanup_run(dir->cleanup);
    if (dir->lock >= 0)
        close(dir->lock);
    free(dir->path);
    *dir = (WorkDir){0};
}

static bool is_abandoned(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return false;
    OWNED char *marker = assay_format("%s/" MARKER, path);
    int lock = open(marker, O_RDWR | O_CLOEXEC);
    if (lock < 0)
        return false;
    bool unlocked = flock(lock, LOCK_EX | LOCK_NB) == 0;
    close(lock);
    return unlocked;
}

bool assay_workdir_clean(const char *parent, int *removed, Error *error)
{
    parent = parent ? parent : assay_temporary_dir();
    OWNED_STRINGS names = {0};
    if (!assay_dir_list(parent, "", &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = assay_format("%s/%s", parent, names.items[i]);
        if (strncmp(names.items[i], PREFIX, strlen(PREFIX)) != 0 || !is_abandoned(path))
            continue;
        if (!assay_dir_remove(path))
            return assay_fail(error, "cannot remove all of %s", path);
        printf("removed %s\n", path);
        ++*removed;
    }
    return true;
}
