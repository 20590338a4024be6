/* Writes rows as CSV. */
#pragma once

#include "format/format.h"

Encoder *iso_csv_encoder(const Format *format, const int *columns);
