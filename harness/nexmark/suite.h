/* The streaming suite, from its options to its exit status. */
#pragma once

#include "harness/nexmark/settings.h"

ExitStatus assay_nexmark_run(const NexmarkSettings *settings, const char *api, const OptionParser *parser,
                             Error *error);
