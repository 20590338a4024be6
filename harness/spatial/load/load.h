/* --clients and --ingest: each system in turn serves many sessions, while rows arrive and are compressed. */
#pragma once

#include "harness/runner/suite.h"

/* One of the suite's measurements. It does nothing without those options. */
void assay_load_measure(Trial *trial);
