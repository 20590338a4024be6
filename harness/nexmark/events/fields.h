/* The spellings of a table's column names and values that are understood. */
#pragma once

#include "harness/compare/record.h"
#include "harness/nexmark/events/event.h"
#include "harness/nexmark/events/table.h"

/* Starts zeroed, and is reused from line to line. */
typedef struct {
    Buffer clean;
    struct Field *fields;
    size_t capacity;
} Conformer;

/*
 * Checks a line against its table's columns, and sets the event's time. If the engines might not read the
 * line alike, it is written anew, and the event points there. A `nested` record has its fields in an object
 * that is named after the table.
 */
bool assay_event_conform(Conformer *conformer, Event *event, const Record *record, SourceTable *table,
                         bool nested, Error *error);
void assay_conformer_free(Conformer *conformer);

/* Which of the auction's three tables a line of the combined form belongs to. */
bool assay_event_type(const Record *record, SourceTable *const *tables, size_t *table, Error *error);

/* The column that a key or a heading stands for, in any case and in snake_case; or NULL. `rest` gets what
 * follows its name, which is empty or leads into a nested value. */
Column *assay_column_named(const SourceTable *table, const char *key, const char **rest);
