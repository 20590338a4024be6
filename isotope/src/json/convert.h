/* Turns one JSON value into a value of a column's type. */
#pragma once

#include "json/line.h"

/* `text` is well-formed for its kind. False if the type cannot hold the value exactly as meant. */
bool iso_json_convert(Text text, JsonKind kind, Type type, Arena *arena, Value *value);

/* As seconds, a number of ten digits is a time from 2001 to 2286; as milliseconds, one in early 1970. */
#define EPOCH_SECONDS_FROM INT64_C(1000000000)
#define EPOCH_SECONDS_BELOW INT64_C(10000000000)

static inline bool iso_json_is_epoch_seconds(double number)
{
    return number >= (double)EPOCH_SECONDS_FROM && number < (double)EPOCH_SECONDS_BELOW;
}
