/* Decodes JSON Lines into column batches. */
#pragma once

#include "json/scan.h"
#include "json/settings.h"

/* Blank lines give no row. */
Decoder *iso_json_decoder(JsonSettings settings, const DecodedColumn *columns, int count,
                          const JsonScanner *scanner);
