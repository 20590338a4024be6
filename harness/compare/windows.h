/* Counts unpaired rows by their window, for results that have windows. */
#pragma once

#include "harness/compare/rows.h"

#define LISTED_WINDOWS 3

typedef struct {
    char bounds[96];
    int64_t unpaired[2];
} Window;

/* Starts zeroed. */
typedef struct {
    Window earliest[LISTED_WINDOWS + 1]; /* in order; the spare one makes room for an insertion */
    size_t count;
    Window later; /* the sum of all the others, with the bounds of the last */
} Windows;

void assay_windows_add(Windows *windows, const RowSet *rows, const Row *row, int side, int64_t copies);

/* Appends a line for each, after a newline. */
void assay_windows_describe(const Windows *windows, Buffer *out);
