/* How JSON is read and written: the options that 'json' and the change logs in JSON share. */
#pragma once

#include "format/field_time.h"
#include "format/format.h"

typedef enum {
    NULL_KEYS_LITERAL,
    NULL_KEYS_FAIL,
    NULL_KEYS_DROP,
} NullKeys;

/* Zero is a pipeline's. */
typedef struct {
    const char *prefix; /* of the options, for messages */
    Dialect dialect;

    bool as_flink; /* reads by Flink's rules */
    bool streams;  /* as its streaming parser does; the other one reads a tree, and so respells numbers */
    bool exact_numbers; /* that tree has decimals, not doubles */
    bool needs_all_fields;
    bool ignores_errors; /* a bad value is null, and a bad record is dropped */

    bool plain_decimals;
    bool omits_nulls;
    NullKeys null_keys;
    const char *null_key;   /* NULL for "null" */
    bool marks_retractions; /* a table may then take updates, which it writes as a bare SELECT does */
} JsonSettings;

typedef struct {
    Format base;
    JsonSettings settings;
} JsonFormat;

/* By the session's rules, with the options that all these formats have. */
JsonSettings iso_json_settings(const FormatRequest *request);
