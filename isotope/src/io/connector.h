/* What a connector does at plan time: it reads a table's options, and says how rows and records correspond.
 */
#pragma once

#include "io/table.h"

/* A table may be read and written, so both functions take all of the connector's options. Either may be NULL.
 * The table that `write` gets has no virtual columns.
 */
typedef struct {
    const char *name;
    void (*read)(const ExternalTable *table, Options *options, TableReader *reader);
    void (*write)(const ExternalTable *table, Options *options, TableWriter *writer);
    bool overwrites; /* it can replace a table's rows */
} Connector;

extern const Connector iso_filesystem_connector, iso_datagen_connector, iso_print_connector,
    iso_blackhole_connector, iso_kafka_connector, iso_upsert_kafka_connector;

/* The fields that these columns are in a record, whose names lack `prefix`. */
TypeChild *iso_part_fields(const ExternalTable *table, const RecordPart *part, const char *prefix);

/* Lists in `part` the columns that are not metadata, but for `count` that are left out. */
void iso_part_take_columns(RecordPart *part, const ExternalTable *table, const int *left_out, size_t count);

void iso_reader_add_attribute(TableReader *reader, const ExternalTable *table, Attribute attribute);

/* Gives each metadata column its attribute: one of the connector's `offered`, which end with a NULL name and
 * are numbered from 0; or, after `format_prefix`, one of the value format's. */
void iso_reader_add_metadata(TableReader *reader, const ExternalTable *table, const TypeChild *offered,
                             const char *format_prefix);
void iso_writer_add_metadata(TableWriter *writer, const ExternalTable *table, const TypeChild *offered);
