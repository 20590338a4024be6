/* Follows paths through links and descriptors. */
#include "harness/core/paths.h"

#include "common/count.h"
#include "harness/core/memory.h"

#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40 /* the kernel's limit too */

static char *resolve(const char *path, int *links)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    OWNED char *front = assay_copy(path);
    OWNED char *back = assay_copy(path);
    const char *parent = dirname(front);
    if (strcmp(parent, path) == 0)
        return assay_copy(path);
    OWNED char *dir = resolve(parent, links);
    char target[PATH_MAX] = "";
    if (readlink(path, target, sizeof target - 1) <= 0 || ++*links > MAX_LINKS)
        return assay_format("%s/%s", strcmp(dir, "/") == 0 ? "" : dir, basename(back));
    OWNED char *next = *target == '/' ? assay_copy(target) : assay_format("%s/%s", dir, target);
    return resolve(next, links);
}

char *assay_path_resolve(const char *path)
{
    return resolve(path, &(int){0});
}

char *assay_path_relative(const char *from, const char *path)
{
    OWNED char *start = assay_path_resolve(from);
    OWNED char *end = assay_path_resolve(path);
    size_t shared = 0;
    for (size_t i = 0; start[i] && start[i] == end[i]; i++)
        if (start[i] == '/')
            shared = i + 1;
    Buffer way = {0};
    for (const char *at = start + shared; (at = strchr(at, '/')); at++)
        assay_buffer_print(&way, "../");
    assay_buffer_print(&way, "%s", end + shared);
    return assay_buffer_take(&way);
}

char *assay_path_beside(const char *from, const char *path)
{
    OWNED char *start = assay_path_resolve(from);
    return assay_format("%s/%s", dirname(start), path);
}

char *assay_path_hidden(const char *path)
{
    static atomic_uint made;
    const char *slash = strrchr(path, '/');
    return assay_format("%.*s.assay-%d-%u.tmp", slash ? (int)(slash + 1 - path) : 0, path, getpid(), made++);
}

int assay_path_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int64_t number;
        if (strncmp(path, folders[i], strlen(folders[i])) == 0 &&
            common_count_parse(path + strlen(folders[i]), &number) && number <= INT_MAX)
            return (int)number;
    }
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

bool assay_file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return path && other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool assay_file_is_stream(const char *path)
{
    struct stat status;
    return assay_path_descriptor(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}
