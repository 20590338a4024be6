/* The interface of formats, which turn records into rows and back. A connector moves the records, and neither
 * knows the other. */
#pragma once

#include "base/buffer.h"
#include "format/options.h"
#include "value/batch.h"

/* Records have this many readable bytes before and after them. */
#define RECORD_PADDING 320

#define RECORD_MAX_BYTES ((size_t)64 << 20)

typedef struct {
    size_t end;   /* where its line feed is, from the start of the run */
    bool is_null; /* a tombstone, or a missing key; it has no bytes */
} Message;

/* A run of records in the connector's buffer. Each is followed by a line feed. */
typedef struct {
    Text bytes;
    /* NULL for a piece of a file. A message may hold any bytes, and its line feed is no part of it. */
    const Message *messages;
    size_t message_count;
    bool starts_file; /* its first line may be a header */
} Records;

typedef enum {
    ROLE_NONE,     /* the column is not the format's, and is left alone */
    ROLE_FIELD,    /* a field of the record; together, in order, they are the fields that were bound */
    ROLE_NESTED,   /* the field at `position` of the ROW in `parent`, an earlier ROLE_FIELD or ROLE_NESTED */
    ROLE_METADATA, /* `name` is a key of the format's metadata, and `type` is that key's */
    ROLE_RETRACT,  /* whether the row takes an earlier one back: 0, 1 or RETRACT_TO_UPDATE */
} ColumnRole;

/* What a decoder makes of one column of its batches. Only needed columns are filled in. */
typedef struct {
    const char *name;
    Type type;
    ColumnRole role;
    bool needed;
    bool is_event_time; /* must be there, and within the years 0000 to 9999 */
    int parent, position;
} DecodedColumn;

/* The connector may fill in the columns that are not the format's. */
typedef struct {
    int count;
    Vector *columns;
} DecodedBatch;

/* A record's index is that of its message, or of the line that it starts on, within the run and from 0. */
typedef struct {
    uint64_t index;
    Text text; /* with its line feed */
    const char *problem;
} BadRecord;

/* Valid until the decoder's next run, and while the records are. */
typedef struct {
    const DecodedBatch *batches; /* some may be empty */
    size_t batch_count;
    uint64_t records;     /* messages, or lines */
    const BadRecord *bad; /* they give no row */
    size_t bad_count;
    uint64_t ignored; /* further bad records, which the table's options say to drop */
} Decoded;

typedef struct {
    uint32_t record; /* its index */
    uint32_t object; /* from 1, where a record holds a list of rows; or 0 */
} RowOrigin;

typedef struct Decoder Decoder;
struct Decoder {
    Decoded (*run)(Decoder *decoder, Records records);
    /* Where each row of the latest run came from, over all of its batches. Rows carry nothing, so this may
     * go through the records again: ask once a run, and only if need be. */
    const RowOrigin *(*origins)(Decoder *decoder);
};

typedef struct Encoder Encoder;
struct Encoder {
    /* Appends a record and a line feed. False for a null message, which has only the line feed. */
    bool (*write)(Encoder *encoder, const Batch *batch, int row, bool retraction, Buffer *out);
};

typedef struct FormatType FormatType;

/* A format with its options, for one table's fields. It never changes, so threads share it. */
typedef struct {
    const FormatType *type;
    const TypeChild *fields;
    int field_count;
    /* NULL if every line feed ends a record. Otherwise a file must be cut where this says: given bytes that
     * start with a record, it returns how many of them are whole records. Its time is linear in the bytes. */
    size_t (*frame)(const void *format, Text bytes);
    bool writes_retractions; /* though its type does not read them */
} Format;

typedef enum {
    FORMAT_READ,
    FORMAT_WRITE,          /* to files */
    FORMAT_WRITE_MESSAGES, /* Flink spells a few values differently there */
} FormatUse;

/* What a format is bound with. */
typedef struct {
    Options *options;
    const TableOption *choice; /* the option that names the format */
    const char *prefix;        /* of its own options, such as "value.json." */
    FormatUse use;
    const TypeChild *fields;
    int field_count;
} FormatRequest;

struct FormatType {
    const char *name;
    bool has_retractions;      /* its records say whether they insert a row or take one back */
    const TypeChild *metadata; /* the keys that it offers to read, up to a NULL name; or NULL */
    /* Reads its options, and raises for fields that it cannot hold. The caller fills in `type` and `fields`.
     */
    Format *(*bind)(const FormatRequest *request);
    /* Each serves one thread. `simd` is an instruction set, or NULL for the best. `columns` must last. */
    Decoder *(*open_decoder)(const Format *format, const DecodedColumn *columns, int count, const char *simd);
    /* `columns` says where each field is in the batches. */
    Encoder *(*open_encoder)(const Format *format, const int *columns);
};
