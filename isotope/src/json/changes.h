/* What the change logs in JSON share. A record is an object around rows, which says what became of them. */
#pragma once

#include "json/row_reader.h"

typedef struct ChangeDecoder ChangeDecoder;

/* Where a record has a key of the metadata. A timestamp is there as a number from the epoch. */
typedef struct {
    const char *key, *inner_key;
    bool outside_payload;
    bool in_seconds;
} MetadataPath;

/* The text around a row. */
typedef struct {
    const char *before, *after;
} Envelope;

/* A format of changes starts with this. */
typedef struct {
    JsonFormat json;
    bool (*read)(ChangeDecoder *decoder); /* emits a record's rows, or fails with a message */
    const MetadataPath *paths;            /* in the order of the format's metadata */
    const Envelope *envelopes;            /* for an insertion, and for a retraction */
} ChangeFormat;

struct ChangeDecoder {
    DecodedRows rows;
    const ChangeFormat *format;
    const JsonValue *record;
    const JsonValue *payload; /* the record, unless `read` says otherwise */

    RowReader fields, metadata;
    const MetadataPath **paths; /* for each field of `metadata` */
    int retract_column;         /* or -1 */
    size_t bytes_left;
    bool has_bad_time;
    Buffer joined;
};

/* A member of the payload, or NULL. */
const JsonValue *iso_change_member(ChangeDecoder *decoder, const char *key);

/* The text of such a member; empty if there is none. */
Text iso_change_text(ChangeDecoder *decoder, const char *key);

/* The position of a member's text among `words`, which end with NULL; or -1, with a message. */
int iso_change_kind(ChangeDecoder *decoder, const char *key, const char *const *words);

/* False, with a message on the member `key`, unless the value is of this kind. */
bool iso_change_expect(ChangeDecoder *decoder, const char *key, const JsonValue *value, JsonKind kind);

/* Adds a row from an object, but for the fields that the object `changes` has. That may be NULL.
 * `retraction` is for the ROLE_RETRACT column. */
bool iso_change_emit(ChangeDecoder *decoder, const JsonValue *row, const JsonValue *changes, int retraction);

Decoder *iso_change_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd);
Encoder *iso_change_encoder(const Format *base, const int *columns);

/* Types for tables of metadata. */
extern const TypeChildren iso_string_element, iso_string_to_string, iso_string_to_int;
#define METADATA_STRING                                                                                      \
    {                                                                                                        \
        .kind = TYPE_STRING                                                                                  \
    }
#define METADATA_TIME                                                                                        \
    {                                                                                                        \
        TYPE_TIMESTAMP_LTZ, .precision = MILLIS_PRECISION                                                    \
    }
