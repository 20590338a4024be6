/* Asks the kernel how much memory there is. */
#include "common/memory_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* 0 for no file, or for "max". */
static size_t read_limit(const char *path)
{
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit;
}

size_t common_memory_limit(void)
{
    struct rlimit address_space = {0}, data = {0};
    getrlimit(RLIMIT_AS, &address_space);
    getrlimit(RLIMIT_DATA, &data);
    const size_t limits[] = {read_limit("/sys/fs/cgroup/memory.max"),
                             read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
                             address_space.rlim_cur, data.rlim_cur};
    size_t least = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        least = limits[i] > 0 && limits[i] < least ? limits[i] : least;
    return least;
}
