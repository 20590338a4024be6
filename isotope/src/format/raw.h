/* The format 'raw'. */
#pragma once

#include "format/format.h"

extern const FormatType iso_raw_format;
