/* Writes parsed JSON again, as Flink does for a STRING field that holds an object or an array. */
#pragma once

#include "json/line.h"

/* Without spaces or repeated keys, and with Java's spelling of numbers: that of a BigDecimal if `exact`, and
 * else that of a double. `value` is not a string. */
Text iso_json_respell(const JsonValue *value, bool exact, Arena *arena);

/* Whether a scalar is a number with a fraction or an exponent. */
bool iso_json_is_float(Text scalar);
