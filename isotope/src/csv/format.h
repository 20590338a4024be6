/* The format 'csv'. */
#pragma once

#include "format/format.h"

extern const FormatType iso_csv_format;
