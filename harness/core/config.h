/* Options from a YAML file. */
#pragma once

#include "common/options.h"
#include "harness/core/error.h"

/* Keys are option names. An option that the command line gave keeps its value; pairs merge by name. */
bool assay_config_apply(OptionParser *parser, const char *path, Error *error);
