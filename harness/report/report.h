/* `assay report`, and the same tables at the end of a run. */
#pragma once

#include "harness/core/command.h"
#include "harness/results/results.h"

extern const Command assay_report_command;

void assay_report_print(const Results *results, FILE *out);
