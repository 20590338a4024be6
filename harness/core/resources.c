/* Finds the files and programs that belong with this binary. */
#include "harness/core/resources.h"

#include "harness/core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char *binary_dir(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path) /* A chroot may have no /proc. */
        path = realpath((const char *)getauxval(AT_EXECFN), NULL);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = '\0';
    return path ? path : assay_copy(".");
}

char *assay_resource_find(const char *name)
{
    static const char *const roots[] = {"../share/assay", "..", ASSAY_BIN_TO_SOURCE};
    OWNED char *bin = binary_dir();
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(roots); i++) {
        OWNED char *path = assay_format("%s/%s/%s", bin, roots[i], name);
        found = realpath(path, NULL);
    }
    return found;
}

char *assay_resource_require(const char *name, const char *fix, Error *error)
{
    char *path = assay_resource_find(name);
    if (!path)
        assay_error_set(error, "cannot find %s in Assay's tree; %s", name, fix);
    return path;
}

char *assay_program_find(const char *name)
{
    OWNED char *bin = binary_dir();
    OWNED char *beside = assay_format("%s/%s", bin, name);
    if (access(beside, X_OK) == 0)
        return assay_copy(beside);
    const char *search = getenv("PATH");
    OWNED char *folders = assay_copy(search ? search : "/usr/bin:/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        OWNED char *path = assay_format("%s/%s", folder, name);
        if (*folder && access(path, X_OK) == 0)
            return assay_copy(path);
    }
    return NULL;
}
