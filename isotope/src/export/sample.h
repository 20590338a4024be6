/* How a source's files spell what Flink's JSON format reads only in one way. */
#pragma once

#include "io/external.h"

typedef struct {
    ISO_LIST(const char *)
    keys;             /* that stand for the column. Its own name comes first, if it is among them */
    bool other_times; /* a timestamp is not in SQL's form, or has more digits than its type */
} ColumnSample;

/* One for each column, from the start of the first files under a path. What cannot be read tells nothing. */
const ColumnSample *iso_sample_files(const char *path, const ExternalTable *table);
