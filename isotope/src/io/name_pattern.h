/* Java's regular expressions, as options use them to choose files and topics. */
#pragma once

#include "format/options.h"
#include "value/type.h"

typedef struct NamePattern NamePattern;

/* NULL without the option. It lives as long as the heap. */
const NamePattern *iso_name_pattern(const TableOption *option);

/* Whether it matches all of the name. Any thread may ask. */
bool iso_name_matches(const NamePattern *pattern, Text name);
