/* How much memory this process may use. */
#pragma once

#include <stddef.h>

/* The least of the machine's memory, its control groups' limits and the process's own limits. */
size_t common_memory_limit(void);

/* The lesser of `ulimit -v` and `ulimit -d`. SIZE_MAX if there is neither. */
size_t common_process_limit(void);

/* Only `ulimit -v`, against which addresses count that are merely reserved. SIZE_MAX if there is none. */
size_t common_address_limit(void);

/*
 * The least limit of the groups that the file `membership` lists, as /proc/self/cgroup does, and of those
 * above them. Their files are under `mount`. SIZE_MAX if none has one.
 */
size_t common_group_memory_limit(const char *membership, const char *mount);
