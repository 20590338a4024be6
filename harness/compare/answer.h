/* An answer of any size: in memory while it fits, and on disk from then on. */
#pragma once

#include "harness/compare/record.h"
#include "harness/compare/rules.h"

typedef struct Answer Answer;

/* Once its rows take `memory` bytes, they go to a file in `dir`. 0 stands for a share of the machine's. */
/* Trouble with that file has the code ERROR_NO_SPACE. */
Answer *assay_answer_new(const char *dir, size_t memory);
void assay_answer_free(Answer *answer); /* accepts NULL */

/* Announces that much JSON, so that a disk too small for it is refused before anything is written. */
void assay_answer_expect(Answer *answer, int64_t bytes);

bool assay_answer_add(Answer *answer, const Record *record, int64_t line, Error *error);

/* The same for a row that is built with assay_rows_cell on assay_answer_rows, and then ended here. */
RowSet *assay_answer_rows(Answer *answer);
bool assay_answer_end_row(Answer *answer, Error *error);

/* The columns in which some cell is a float, sorted. */
const Strings *assay_answer_float_columns(Answer *answer);

/* Rows after folding, with duplicates counted. */
int64_t assay_answer_total(const Answer *answer);

/* As assay_rows_sum. */
Fingerprint assay_answer_sum(const Answer *answer);

/* Hands over the folded rows, a part at a time. A small answer is one part, in the order of its lines. */
typedef bool (*PartHandler)(void *context, const RowSet *part, Error *error);
bool assay_answer_visit(Answer *answer, PartHandler handle, void *context, Error *error);

/* As assay_compare, but false is for an error: *explanation is NULL if they match. */
bool assay_answer_compare(Answer *expected, Answer *actual, const CompareRules *rules, char **explanation,
                          Error *error);

void assay_answer_free_at(Answer **variable);
#define OWNED_ANSWER __attribute__((cleanup(assay_answer_free_at))) Answer
