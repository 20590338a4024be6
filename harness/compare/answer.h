/* An answer of any size: in memory while it fits, and on disk from then on. */
#pragma once

#include "harness/compare/compare.h"
#include "harness/compare/record.h"

typedef struct Answer Answer;

/* Once its rows take `memory` bytes, they go to a file in `dir`. 0 stands for a share of the machine's. */
Answer *assay_answer_new(const char *dir, size_t memory);
void assay_answer_free(Answer *answer); /* accepts NULL */

/* Announces that much JSON, so that a disk too small for it is refused before anything is written. */
void assay_answer_expect(Answer *answer, int64_t bytes);

bool assay_answer_add(Answer *answer, const Record *record, int64_t line, Error *error);

/* Whether the disk, and not the rows that it was given, made a call fail. */
bool assay_answer_broken(const Answer *answer);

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
