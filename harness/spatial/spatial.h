/* What the spatial suite adds to the `assay` command. */
#pragma once

#include "harness/core/checkup.h"
#include "harness/core/command.h"

extern const Command assay_spatial_command;

/* Its findings for `assay doctor`. */
void assay_spatial_examine(Checkup *checkup);
