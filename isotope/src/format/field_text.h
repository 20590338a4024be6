/* Values that are not nested, as the text that Flink's JSON and CSV formats read and write. */
#pragma once

#include "format/field_time.h"
#include "value/number.h"

/* False where Flink fails. A DECIMAL that is too large is null, any word but "true" is FALSE, and a timestamp
 * keeps all the digits that its cell can hold, whatever its precision. A STRING points into the text. */
bool iso_field_parse(Text text, Type type, Dialect dialect, Arena *arena, Value *value);

/* For a message on text that is no such value: "" or a clause, with its punctuation, on what was expected. */
const char *iso_field_example(Type type, Dialect dialect);

/* Writes a value whose cell is no text, in at most NUMBER_TEXT_MAX bytes, and returns the end. Without
 * `plain`, a DECIMAL loses its trailing zeros, and 100 is 1E+2. */
char *iso_field_write(char *out, Type type, Cell cell, Dialect dialect, bool plain);

/* Without the spaces and control characters at its ends, as Java trims. */
Text iso_field_trim(Text text);
