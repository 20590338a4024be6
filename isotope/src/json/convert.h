/* Turns one JSON value into a value of a type that is not nested. */
#pragma once

#include "json/line.h"
#include "json/settings.h"

/* `value` is not null. False if the type cannot hold it: for a pipeline, exactly as it is meant. */
bool iso_json_convert(const JsonSettings *settings, const JsonValue *value, Type type, Arena *arena,
                      Value *result);

/* For a message on a value that could not be converted: "" or a clause on what was expected. */
void iso_json_advise(const JsonSettings *settings, const JsonValue *value, Type type, Buffer *message);

/* As seconds, a number of ten digits is a time from 2001 to 2286; as milliseconds, one in early 1970. */
#define EPOCH_SECONDS_FROM INT64_C(1000000000)
#define EPOCH_SECONDS_BELOW INT64_C(10000000000)

static inline bool iso_json_is_epoch_seconds(double number)
{
    return number >= (double)EPOCH_SECONDS_FROM && number < (double)EPOCH_SECONDS_BELOW;
}
