/* How the offline bundle's PostgreSQL is started on a host whose libraries are unknown. */
#pragma once

#include "harness/core/memory.h"

/* Adds a dynamic loader and its options to `argv`, for a program in the bundle's tree at `root`. */
void assay_loader_add(Strings *argv, const char *root);
