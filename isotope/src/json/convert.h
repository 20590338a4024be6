/* Turns one JSON value into a value of a column's type. */
#pragma once

#include "json/line.h"

/* `text` is well-formed for its kind. False if the type cannot hold the value exactly as meant. */
bool iso_json_convert(Text text, JsonKind kind, Type type, Arena *arena, Value *value);
