/* `assay report`. */
#pragma once

#include "harness/core/command.h"

extern const Command assay_report_command;
