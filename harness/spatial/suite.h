/* The spatial suite, from valid options to its exit status. */
#pragma once

#include "harness/spatial/settings.h"

ExitStatus assay_spatial_run(const SpatialSettings *settings, const OptionParser *parser, Error *error);
