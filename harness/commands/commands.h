/* The commands that belong to no suite. */
#pragma once

#include "harness/core/command.h"

extern const Command assay_diff_command, assay_up_command, assay_down_command, assay_doctor_command,
    assay_clean_command;
