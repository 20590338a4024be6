/* Asks the kernel how much memory there is. */
#include "common/memory_limit.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* SIZE_MAX for no file, or for "max". */
static size_t read_limit(const char *path)
{
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return SIZE_MAX;
    size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit ? limit : SIZE_MAX;
}

/* A group is bound by each one above it. A container may see its own at the top, under any name. */
static size_t read_upward(const char *mount, const char *hierarchy, const char *group, const char *file)
{
    size_t limit = SIZE_MAX;
    for (const char *end = group + strlen(group); end; end = memrchr(group, '/', (size_t)(end - group))) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%.*s/%s", mount, hierarchy, (int)(end - group), group, file);
        limit = least(limit, read_limit(path));
    }
    return limit;
}

static size_t read_groups(const char *mount, const char *controllers, const char *group)
{
    if (!*controllers)
        return least(read_upward(mount, "", group, "memory.max"),
                     read_upward(mount, "", group, "memory.high"));
    return strstr(controllers, "memory") ? read_upward(mount, "/memory", group, "memory.limit_in_bytes")
                                         : SIZE_MAX;
}

size_t common_group_memory_limit(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return SIZE_MAX;
    size_t limit = SIZE_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group)
            limit = least(limit, read_groups(mount, controllers, group));
    }
    fclose(file);
    return limit;
}

static size_t own_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

size_t common_address_limit(void)
{
    return own_limit(RLIMIT_AS);
}

size_t common_process_limit(void)
{
    return least(common_address_limit(), own_limit(RLIMIT_DATA));
}

size_t common_memory_limit(void)
{
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t group = common_group_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return least(least(machine, group), common_process_limit());
}
