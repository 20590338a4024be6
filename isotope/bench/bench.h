/* What the micro-benchmarks share. */
#pragma once

#include "json/decode.h"

/* One pass over some items. Returns a checksum of its results. */
typedef uint64_t Pass(void *context);

/* Prints a row of the table from the median of several passes, and returns the checksum. `bytes` may be 0. */
uint64_t bench_measure(const char *name, Pass *pass, void *context, size_t items, size_t bytes);

/* Raises unless every decoder finds the same values. */
void bench_json(Text lines, const DecodedColumn *fields, int field_count, bool encodes);

void bench_table(void);
