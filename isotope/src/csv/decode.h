/* Decodes CSV into column batches. */
#pragma once

#include "format/format.h"

Decoder *iso_csv_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd);
