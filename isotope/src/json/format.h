/* The formats in JSON. */
#pragma once

#include "format/format.h"

extern const FormatType iso_json_format, iso_debezium_format, iso_canal_format, iso_maxwell_format;
