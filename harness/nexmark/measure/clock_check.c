/* Checks a count per key in processing-time windows. */
#include "harness/nexmark/measure/clock_check.h"

#include "harness/compare/mismatch.h"
#include "harness/compare/record.h"
#include "harness/compare/value.h"
#include "harness/runner/entry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ClockCheck *check;
    Record record;
} Counting;

static void add_cell(RowSet *rows, const Cell *cell)
{
    assay_rows_cell(rows, cell->column, cell->kind, cell->text, cell->length);
}

static bool count_event(void *context, const Event *event, Error *error)
{
    Counting *counting = context;
    const ClockCheck *check = counting->check;
    if (!assay_query_reads(check->query, check->query->origin.tables[event->table]))
        return true;
    if (!assay_record_parse(&counting->record, event->json, event->length, error))
        return false;
    const char *column = assay_json_text(check->query->clock, "key");
    const Cell *key = assay_record_get(&counting->record, column);
    if (key)
        add_cell(check->keys, key);
    else
        assay_rows_null(check->keys, column);
    assay_rows_end(check->keys, 1, 0);
    return true;
}

/* The cells that @clock names, from one row of an answer. */
typedef struct {
    Cell key, start, end, count;
} Tally;

static const char *read_tally(const ClockCheck *check, const RowSet *answer, const Row *row, Tally *tally)
{
    json_object *clock = check->query->clock;
    bool complete = assay_rows_get(answer, row, assay_json_text(clock, "key"), &tally->key) &&
                    assay_rows_get(answer, row, assay_json_text(clock, "start"), &tally->start) &&
                    assay_rows_get(answer, row, assay_json_text(clock, "end"), &tally->end) &&
                    assay_rows_get(answer, row, assay_json_text(clock, "count"), &tally->count);
    if (!complete)
        return "a row lacks a column";
    char *rest;
    if (tally->count.kind != CELL_EXACT || strtoll(tally->count.text, &rest, 10) < 1 || *rest)
        return "a count is not a positive integer";
    return NULL;
}

static const char *check_window(const ClockCheck *check, const Tally *tally, double started_ms,
                                double ended_ms)
{
    int64_t start, end;
    if (!assay_timestamp_parse(tally->start.text, &start) || !assay_timestamp_parse(tally->end.text, &end))
        return "a window's bounds are not timestamps";
    if (start % check->size_ms != 0 || end - start != check->size_ms)
        return "a window is not aligned to the epoch, or has the wrong size";
    if ((double)end < started_ms || (double)start > ended_ms)
        return "a window lies outside the time of the run";
    return NULL;
}

/* Adds each row's count to its key in `keys`. Stops at the first faulty row, and describes it. */
static char *add_up(const ClockCheck *check, const RowSet *answer, double started_ms, double ended_ms,
                    RowSet *keys)
{
    RowSet *windows = assay_rows_new();
    Buffer fault = {0};
    for (size_t i = 0; !fault.length && i < assay_rows_distinct(answer); i++) {
        const Row *row = assay_rows_at(answer, i);
        if (row->count == 0)
            continue;
        Tally tally;
        const char *problem = read_tally(check, answer, row, &tally);
        problem = problem ? problem : check_window(check, &tally, started_ms, ended_ms);
        if (!problem) {
            add_cell(keys, &tally.key);
            assay_rows_end(keys, strtoll(tally.count.text, NULL, 10), 0);
            add_cell(windows, &tally.key);
            add_cell(windows, &tally.start);
            assay_rows_end(windows, row->count, 0);
            if (assay_rows_total(windows) != (int64_t)assay_rows_distinct(windows))
                problem = "a key does not have exactly one row in a window";
        }
        if (problem) {
            assay_buffer_print(&fault, "%s\nfirst divergent row:\n  ", problem);
            assay_row_spell(answer, row, &fault);
        }
    }
    assay_rows_free(windows);
    return fault.bytes;
}

/* Turns "n copies of a key" into one row with n in it, which reads better in a mismatch. */
static RowSet *as_totals(const ClockCheck *check, const RowSet *keys)
{
    RowSet *totals = assay_rows_new();
    for (size_t i = 0; i < assay_rows_distinct(keys); i++) {
        const Row *row = assay_rows_at(keys, i);
        Cell key;
        assay_rows_next_cell(keys, row, &(size_t){0}, &key);
        add_cell(totals, &key);
        OWNED char *count = assay_format("%" PRId64, row->count);
        assay_rows_cell(totals, assay_json_text(check->query->clock, "count"), CELL_EXACT, count,
                        strlen(count));
        assay_rows_end(totals, 1, 0);
    }
    return totals;
}

char *assay_clock_check(const ClockCheck *check, const RowSet *answer, double started_ms, double ended_ms)
{
    RowSet *keys = assay_rows_new();
    char *fault = add_up(check, answer, started_ms, ended_ms, keys);
    if (!fault) {
        RowSet *expected = as_totals(check, check->keys), *actual = as_totals(check, keys);
        CompareRules rules = {.expected_name = "the input by key", .actual_name = "the sum over windows"};
        assay_compare(expected, actual, &rules, &fault);
        assay_rows_free(expected);
        assay_rows_free(actual);
    }
    assay_rows_free(keys);
    return fault;
}

static bool gather(void *rows, const RowSet *part, Error *error)
{
    (void)error;
    for (size_t i = 0; i < assay_rows_distinct(part); i++)
        assay_rows_copy(rows, part, assay_rows_at(part, i));
    return true;
}

void assay_clock_judge(Trial *trial)
{
    const Query *query = (Query *)trial->workload;
    ClockCheck check = {query, assay_query_clock_ms(query), assay_rows_new()};
    Counting counting = {.check = &check};
    Error error;
    if (!assay_origin_play(&query->origin, "counting the input by key", count_event, &counting, NULL, &error))
        assay_run_stop(trial->run, &error);
    FOR_EACH_STANDING (trial) {
        RowSet *rows = assay_rows_new();
        if (!assay_answer_visit(entry->verified.answer, gather, rows, &error))
            assay_run_stop(trial->run, &error);
        OWNED char *fault = assay_clock_check(&check, rows, entry->started_ms, entry->ended_ms);
        assay_result_judge(entry->result, fault ? STATUS_FAILED : STATUS_OK, fault);
        assay_rows_free(rows);
    }
    assay_record_free(&counting.record);
    assay_rows_free(check.keys);
}
