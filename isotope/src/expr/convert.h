/* Converts one value to another type, as CAST does. */
#pragma once

#include "value/timestamp.h"
#include "value/zone.h"

typedef struct {
    Arena *arena;
    const Zone *zone; /* in which a TIMESTAMP_LTZ is read and written */
    /* After a failure: the part of the value that did not convert. */
    Type from, to;
    Cell refused;
} Conversion;

bool iso_can_convert(Type from, Type to);

/* Whether each value of one type is, bit for bit, the same value of the other. */
bool iso_conversion_is_free(Type from, Type to);

/* False if the value does not convert. A DECIMAL that overflows is no failure, but null. */
bool iso_convert(Conversion *conversion, Type from, Type to, Cell cell, Value *result);

/* convert_text.c. A TIMESTAMP_LTZ is read as the time on its clock. */
bool iso_text_to_cell(Text text, Type type, Cell *result);

/* "yyyy-M-d", with a day up to the 31st. */
bool iso_read_date_fields(Text *text, int64_t fields[3]);

/* " h:m:s[.fraction]", with that many digits in each field at most. The last field is in nanoseconds. */
bool iso_read_time_fields(Text *text, size_t digits, int64_t fields[4]);

/* A field that runs over carries into the next. */
Moment iso_join_fields(const int64_t date[3], const int64_t time[4]);
