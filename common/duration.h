/* Reads lengths of time as people write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COMMON_DURATION_EXAMPLES "\"50ms\", \"10s\", \"10min\" or \"10 SECOND\""

/* A signed number and a unit, from milliseconds to days. False unless it is whole milliseconds. */
bool common_duration_parse(const char *text, int64_t *millis);
