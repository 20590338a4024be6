/* The baseline's file, which has the format of any results file. */
#pragma once

#include "harness/gate/gate.h"

/* Refuses, before anything is measured, a baseline that could not be read or written afterwards. */
bool assay_baseline_open(Gate *gate, Error *error);

/* With --create-baseline, replaces the entries that the run measured. Gives the run's exit status. */
ExitStatus assay_baseline_conclude(const Gate *gate, Error *error);
