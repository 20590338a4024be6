/* A table outside the job, as a front end declares it, and its binding to a connector and a format. */
#pragma once

#include "format/options.h"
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

typedef struct {
    const SourceType *connector;
    Endpoint endpoint;
    bool bounded;  /* it ends by itself */
    bool updating; /* it has retractions */
} TableReader;

typedef struct {
    const SinkType *connector;
    Endpoint endpoint;
    bool takes_updates;
    ISO_LIST(int) key; /* among the written columns */
} TableWriter;

/* Both check every option, and raise for one that is unknown or wrong. */
const TableReader *iso_external_reader(const ExternalTable *table);
const TableWriter *iso_external_writer(const ExternalTable *table, bool overwrite);

/* What a bare SELECT writes to, and what a SELECT without FROM reads: one row, with no columns. */
const TableWriter *iso_standard_output_writer(void);
const TableReader *iso_one_row_reader(void);
