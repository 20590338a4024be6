/* A line that holds an array of events, as producers batch them. */
#pragma once

#include "harness/core/memory.h"

/* Adds the text of each item. It checks only the array's own punctuation. `line` ends with a NUL. */
bool assay_batch_split(const char *line, Strings *items, Error *error);
