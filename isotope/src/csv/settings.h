/* The format 'csv' with its options. */
#pragma once

#include "format/format.h"

#define NO_CHARACTER (-1)

typedef struct {
    Format base;
    const char *prefix; /* of the options, for messages */
    Text delimiter;     /* one character */
    Text item_delimiter;
    Text null_literal; /* `bytes` is NULL without one */
    int quote, escape; /* ASCII, or NO_CHARACTER */
    bool has_comments;
    bool ignores_errors; /* a bad value is null, and a bad record is dropped */
    bool plain_decimals;
    /* A text with a character below this is written in quotes. */
    int32_t first_safe;
    /* The bytes that may end a cell without quotes, or start an escape. */
    bool stops[256];
} CsvFormat;
