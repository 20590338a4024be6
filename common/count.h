/* Reads whole numbers as people write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COMMON_COUNT_EXAMPLES "500, 100K, 1.5M, 1e6 or 1_000_000"

/* K, M and G are powers of 1000; KiB, MiB and GiB of 1024. False unless the value is whole and not negative.
 */
bool common_count_parse(const char *text, int64_t *count);
