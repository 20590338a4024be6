/* How much memory this process may use. */
#pragma once

#include <stddef.h>

/* The least of the machine's memory, its container's limit and the process's own limits. */
size_t common_memory_limit(void);
