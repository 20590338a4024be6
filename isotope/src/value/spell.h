/* Values as text. */
#pragma once

#include "value/number.h"

/* As CAST spells a value whose cell is no text, in UTC, in at most NUMBER_TEXT_MAX bytes. Returns the end. */
char *iso_cell_write(char *out, Type type, Cell cell);

/* For a message: as a SQL literal, with a long string cut short. */
const char *iso_value_quote(Type type, Value value);
