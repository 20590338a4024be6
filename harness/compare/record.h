/* One line of JSON as a flat list of cells. Nested values become columns such as "a.b[0]". */
#pragma once

#include "harness/compare/rows.h"
#include "harness/compare/rules.h"

#define RETRACTION_KEY "_retract"

/* Starts zeroed, apart from `rules`, and is reused from line to line. */
typedef struct {
    const CompareRules *rules; /* say which numbers are floats; none if NULL */
    Cell *cells;
    size_t count;
    bool retraction; /* the line had "_retract":true */
    struct RecordParser *parser;
} Record;

/* `line` has a NUL after it and no white space at its end. After a failure, the record can only be freed. */
bool assay_record_parse(Record *record, const char *line, size_t length, Error *error);

/* NULL if the line had no such column. */
const Cell *assay_record_get(const Record *record, const char *column);

/* Inserts it as a row, or retracts one. */
void assay_record_add_to(const Record *record, RowSet *rows, int64_t line);

void assay_record_free(Record *record);
#define OWNED_RECORD __attribute__((cleanup(assay_record_free))) Record
