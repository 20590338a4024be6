/* A table outside the job, as a front end declares it, and what a connector makes of it. */
#pragma once

#include "expr/expr.h"
#include "io/sink.h"
#include "io/source.h"

typedef struct {
    const char *name;
    Type type;
    const char *metadata; /* its key, or NULL for a column of the format's */
    bool is_virtual;      /* metadata that is not written */
    const char *place;
} TableColumn;

/* It has no computed columns. Keys are positions in `columns`. */
typedef struct {
    const char *name, *place;
    ISO_LIST(TableColumn) columns;
    ISO_LIST(int) primary_key, partition_key;
    OptionList options;
} ExternalTable;

/* The key or the value of a table's records: a format, and the column that each of its fields is. */
typedef struct {
    const Format *format; /* NULL if the records lack this part */
    ISO_LIST(int) columns;
    OptionList options; /* the format's, where a pipeline gave them */
} RecordPart;

/* A column that is no field of a record, but something that the connector or the value's format knows. */
typedef struct {
    int column;
    const char *format_key; /* NULL for the connector's */
    int number;             /* the connector's name for it */
    Type type;              /* as the connector or the format has it */
    Expr *conversion;       /* of column 0, between that and the declared type */
} Attribute;

typedef struct {
    const SourceType *connector;
    Endpoint endpoint;
    ISO_LIST(const char *) further_names; /* the table also has the rows of these, which are read alike */
    bool bounded;                         /* it ends by itself */
    bool updating;                        /* it has retractions */

    RecordPart key, value; /* a column that is in both is the value's */
    ISO_LIST(Attribute) attributes;
    bool tombstones; /* a null value takes back its key's row */
    bool upserts;    /* a row replaces that of its primary key, and a retraction need only have the key */

    int64_t watermark_step; /* on input that is all there, it only moves by more than this */
    bool timeless;          /* it does not move until the input ends */
    int64_t idle_timeout;
} TableReader;

/* Its columns are counted among those that are written: all but the virtual ones. */
typedef struct {
    const SinkType *connector;
    Endpoint endpoint;
    bool takes_updates;
    ISO_LIST(int) key;

    struct {
        RecordPart key, value; /* without a format, the value is all columns as JSON Lines */
    } parts;
    ISO_LIST(Attribute) attributes;
    bool upserts; /* a key's record replaces its earlier ones, and a null value deletes them */

    ISO_LIST(int) not_null;
    bool drops_nulls; /* a row with a null there is left out, and no error */
} TableWriter;
