/* Rows that can match fall in the same part of each answer, so large answers are compared part by part. */
#include "harness/compare/answer.h"

#include "common/memory_limit.h"
#include "harness/compare/mismatch.h"
#include "harness/compare/spill.h"
#include "harness/compare/value.h"
#include "harness/core/files.h"

#include <stdlib.h>

/* Several answers are held at once, their arrays grow by doubling, and the engines need memory too. */
#define MEMORY_SHARE 16

struct Answer {
    RowSet *rows; /* those that are not on disk */
    Spill *spill;
    Strings free_columns;  /* of the spill */
    Strings float_columns; /* of the rows in it */
    Fingerprint sum;       /* of those rows */
    char *dir;
    size_t memory;
    int64_t total, expected_bytes;
};

Answer *assay_answer_new(const char *dir, size_t memory)
{
    Answer *answer = assay_alloc(1, sizeof *answer);
    *answer = (Answer){.rows = assay_rows_new(),
                       .dir = assay_copy(dir),
                       .memory = memory ? memory : common_memory_limit() / MEMORY_SHARE};
    return answer;
}

void assay_answer_free(Answer *answer)
{
    if (!answer)
        return;
    assay_rows_free(answer->rows);
    assay_spill_close(answer->spill);
    assay_strings_free(&answer->free_columns);
    assay_strings_free(&answer->float_columns);
    free(answer->dir);
    free(answer);
}

void assay_answer_expect(Answer *answer, int64_t bytes)
{
    answer->expected_bytes += bytes;
}

void assay_answer_free_at(Answer **variable)
{
    assay_answer_free(*variable);
}

const Strings *assay_answer_float_columns(Answer *answer)
{
    assay_rows_float_columns(answer->rows, &answer->float_columns);
    return &answer->float_columns;
}

int64_t assay_answer_total(const Answer *answer)
{
    return answer->total;
}

Fingerprint assay_answer_sum(const Answer *answer)
{
    return assay_fingerprint_add(answer->sum, assay_rows_sum(answer->rows));
}

/* Empties the memory. Rows take about half as much again on disk as in JSON. */
static bool flush(Answer *answer, Error *error)
{
    if (!answer->spill && assay_dir_check_space(answer->dir, 1.5 * (double)answer->expected_bytes,
                                                "a result that does not fit in memory", error))
        answer->spill = assay_spill_open(answer->dir, error);
    bool broken =
        !answer->spill || (assay_rows_distinct(answer->rows) > 0 &&
                           !assay_spill_write(answer->spill, answer->rows, &answer->free_columns, error));
    answer->sum = assay_answer_sum(answer);
    assay_rows_float_columns(answer->rows, &answer->float_columns);
    assay_rows_free(answer->rows);
    answer->rows = assay_rows_new();
    if (broken)
        error->code = ERROR_NO_SPACE;
    return !broken;
}

static bool make_room(Answer *answer, Error *error)
{
    return assay_rows_bytes(answer->rows) < answer->memory || flush(answer, error);
}

bool assay_answer_add(Answer *answer, const Record *record, int64_t line, Error *error)
{
    assay_record_add_to(record, answer->rows, line);
    answer->total += record->retraction ? -1 : 1;
    return make_room(answer, error);
}

RowSet *assay_answer_rows(Answer *answer)
{
    return answer->rows;
}

bool assay_answer_end_row(Answer *answer, Error *error)
{
    assay_rows_end(answer->rows, 1, 0);
    answer->total++;
    return make_room(answer, error);
}

bool assay_answer_visit(Answer *answer, PartHandler handle, void *context, Error *error)
{
    if (!answer->spill)
        return handle(context, answer->rows, error);
    bool ok = flush(answer, error);
    for (size_t part = 0; ok && part < SPILL_PARTS; part++) {
        RowSet *rows = assay_rows_new();
        ok = assay_spill_read(answer->spill, part, rows, error) && handle(context, rows, error);
        assay_rows_free(rows);
    }
    return ok;
}

static bool copy_part(void *context, const RowSet *part, Error *error)
{
    Answer *copy = context;
    bool ok = true;
    for (size_t i = 0; ok && i < assay_rows_distinct(part); i++) {
        assay_rows_copy(copy->rows, part, assay_rows_at(part, i));
        ok = make_room(copy, error);
    }
    return ok;
}

/* A copy on disk whose parts take no notice of the floats of either side. NULL on error. */
static Answer *regroup(Answer *answer, const Strings *const floats[2], Error *error)
{
    Answer *copy = assay_answer_new(answer->dir, answer->memory);
    copy->expected_bytes = answer->expected_bytes;
    for (int side = EXPECTED; side <= ACTUAL; side++)
        for (size_t i = 0; i < floats[side]->count; i++)
            assay_strings_add(&copy->free_columns, "%s", floats[side]->items[i]);
    assay_columns_sort(&copy->free_columns);
    if (assay_answer_visit(answer, copy_part, copy, error) && flush(copy, error))
        return copy;
    assay_answer_free(copy);
    return NULL;
}

static bool pair_parts(Answer *const answers[2], void (*step)(Mismatch *, const Pairing *),
                       Mismatch *mismatch, Error *error)
{
    bool ok = true;
    for (size_t part = 0; ok && part < SPILL_PARTS; part++) {
        RowSet *expected = assay_rows_new(), *actual = assay_rows_new();
        ok = assay_spill_read(answers[EXPECTED]->spill, part, expected, error) &&
             assay_spill_read(answers[ACTUAL]->spill, part, actual, error);
        OWNED_PAIRING pairing = assay_pair(expected, actual, mismatch->rules);
        step(mismatch, &pairing);
        assay_rows_free(expected);
        assay_rows_free(actual);
    }
    return ok;
}

static bool explain_parts(Answer *const answers[2], Mismatch *mismatch, char **explanation, Error *error)
{
    if (assay_mismatch_has_unpaired(mismatch) && !pair_parts(answers, assay_mismatch_seek, mismatch, error))
        return false;
    *explanation = assay_mismatch_explain(mismatch);
    return true;
}

static bool compare_within_tolerance(Answer *const answers[2], const CompareRules *rules, char **explanation,
                                     Error *error)
{
    const Strings *floats[] = {&answers[EXPECTED]->float_columns, &answers[ACTUAL]->float_columns};
    Answer *copies[] = {regroup(answers[EXPECTED], floats, error), NULL};
    copies[ACTUAL] = copies[EXPECTED] ? regroup(answers[ACTUAL], floats, error) : NULL;
    OWNED_MISMATCH mismatch = {.rules = rules};
    bool ok = copies[ACTUAL] && pair_parts(copies, assay_mismatch_note, &mismatch, error) &&
              explain_parts(copies, &mismatch, explanation, error);
    assay_answer_free(copies[EXPECTED]);
    assay_answer_free(copies[ACTUAL]);
    return ok;
}

bool assay_answer_compare(Answer *expected, Answer *actual, const CompareRules *rules, char **explanation,
                          Error *error)
{
    *explanation = NULL;
    if (!expected->spill && !actual->spill) {
        assay_compare(expected->rows, actual->rows, rules, explanation);
        return true;
    }
    Answer *const answers[] = {expected, actual};
    OWNED_MISMATCH mismatch = {.rules = rules};
    if (!flush(expected, error) || !flush(actual, error) ||
        !pair_parts(answers, assay_mismatch_note, &mismatch, error))
        return false;
    bool has_floats = expected->float_columns.count + actual->float_columns.count > 0;
    if (assay_mismatch_has_unpaired(&mismatch) && has_floats && rules->tolerance > 0)
        return compare_within_tolerance(answers, rules, explanation, error);
    return explain_parts(answers, &mismatch, explanation, error);
}
