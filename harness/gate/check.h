/* --check-regression: holds a finished run to the baseline. */
#pragma once

#include "harness/gate/gate.h"

/* Prints a verdict for each result, and stores it there as "gate". Gives the run's exit status. */
ExitStatus assay_gate_check(Gate *gate, FILE *out, Error *error);
