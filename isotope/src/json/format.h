/* The format 'json'. */
#pragma once

#include "format/format.h"

extern const FormatType iso_json_format;
