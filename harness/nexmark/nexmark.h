/* What the NEXMark suite adds to the `assay` command. */
#pragma once

#include "harness/core/checkup.h"
#include "harness/core/command.h"

extern const Command assay_nexmark_run_command, assay_nexmark_generate_command;

void assay_nexmark_examine(Checkup *checkup);
