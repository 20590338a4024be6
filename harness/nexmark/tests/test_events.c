/* The generator's promises, checked on its JSON. */
#include "common/tests/unit.h"
#include "harness/compare/record.h"
#include "harness/nexmark/events/origin.h"

#include <stdlib.h>
#include <string.h>

static const ModelSpec standard = {
    .events = 50000, .rate = 2000, .mix = {5, 10, 85}, .disorder_ms = 3000, .seed = 7};

typedef struct {
    Record record;
    RowSet *rows;
    int64_t newest_ms, disorder_ms, longest_ms;
    int64_t born_ms[BID][10000]; /* of each person and auction */
    int64_t escaped, hot, below_median;
} Survey;

static int64_t integer(const Survey *survey, const char *column)
{
    return strtoll(assay_record_get(&survey->record, column)->text, NULL, 10);
}

static bool note_event(void *context, const Event *event, Error *error)
{
    Survey *survey = context;
    int64_t time_ms;
    assert_true(assay_record_parse(&survey->record, event->json, event->length, error));
    assert_true(assay_timestamp_parse(assay_record_get(&survey->record, "dateTime")->text, &time_ms));
    assert_int_equal(time_ms, event->time_ms);
    assay_record_add_to(&survey->record, survey->rows, 0);
    survey->newest_ms = time_ms > survey->newest_ms ? time_ms : survey->newest_ms;
    if (survey->newest_ms - time_ms > survey->disorder_ms)
        survey->disorder_ms = survey->newest_ms - time_ms;
    int64_t expires_ms = 0;
    if (event->table == AUCTION &&
        assay_timestamp_parse(assay_record_get(&survey->record, "expires")->text, &expires_ms))
        survey->longest_ms =
            expires_ms - time_ms > survey->longest_ms ? expires_ms - time_ms : survey->longest_ms;
    if (event->table != BID) {
        survey->born_ms[event->table][integer(survey, "id")] = time_ms;
        return true;
    }
    survey->escaped += strchr(event->json, '\\') != NULL;
    survey->hot += integer(survey, "auction") % 100 == 0;
    assert_in_range(integer(survey, "price"), 100, 100000000);
    survey->below_median += integer(survey, "price") < 100000;
    return true;
}

static bool check_references(void *context, const Event *event, Error *error)
{
    Survey *survey = context;
    assert_true(assay_record_parse(&survey->record, event->json, event->length, error));
    if (event->table == BID)
        assert_in_range(survey->born_ms[AUCTION][integer(survey, "auction")], 1, event->time_ms);
    if (event->table != PERSON)
        assert_in_range(survey->born_ms[PERSON][integer(survey, event->table == BID ? "bidder" : "seller")],
                        1, event->time_ms);
    return true;
}

static Survey *survey_of(ModelSpec workload, SourceTable *tables)
{
    Survey *survey = assay_alloc(1, sizeof *survey);
    survey->rows = assay_rows_new();
    Error error;
    Origin origin = {.tables = (SourceTable *[]){tables, tables + 1, tables + 2}, STREAM_COUNT, &workload};
    assert_true(assay_origin_play(&origin, "", note_event, survey, NULL, &error));
    assert_true(assay_origin_play(&origin, "", check_references, survey, NULL, &error));
    return survey;
}

static void free_survey(Survey *survey)
{
    assay_record_free(&survey->record);
    assay_rows_free(survey->rows);
    free(survey);
}

TEST(has_the_official_shape)
{
    SourceTable tables[STREAM_COUNT] = {0};
    Survey *survey = survey_of(standard, tables);
    int64_t bids = tables[BID].rows;
    assert_true(tables[PERSON].rows == 2500 && tables[AUCTION].rows == 5000 && bids == 42500);
    assert_in_range(tables[BID].bytes / bids, 250, 270);
    assert_in_range(100 * survey->escaped / bids, 66, 76);
    assert_in_range(100 * survey->hot / bids, 48, 53);
    assert_in_range(100 * survey->below_median / bids, 48, 52);
    assert_int_equal(survey->newest_ms, FIRST_EVENT_MS + 24999);
    assert_in_range(assay_model_longest_auction_ms(&standard), survey->longest_ms, survey->longest_ms + 10);
    free_survey(survey);
}

TEST(disorder_changes_the_order_and_nothing_else)
{
    ModelSpec in_order = standard;
    in_order.disorder_ms = 0;
    SourceTable tables[STREAM_COUNT] = {0};
    Survey *shuffled = survey_of(standard, tables), *sorted = survey_of(in_order, tables);
    assert_in_range(shuffled->disorder_ms, 2900, 3000);
    assert_int_equal(sorted->disorder_ms, 0);
    assert_int_equal(assay_rows_distinct(sorted->rows), standard.events);
    for (size_t i = 0; i < assay_rows_distinct(sorted->rows); i++)
        assert_non_null(assay_rows_find(shuffled->rows, assay_rows_at(sorted->rows, i)->fingerprint));
    free_survey(shuffled);
    free_survey(sorted);
}

TEST(references_exist_from_the_first_event_in_any_mix)
{
    SourceTable tables[STREAM_COUNT] = {0};
    free_survey(survey_of((ModelSpec){.events = 3000, .rate = 1, .mix = {1, 1, 1}, .seed = 1}, tables));
    assert_int_equal(tables[AUCTION].rows, 1000);
}

TEST(timestamps_go_both_ways)
{
    char text[TIMESTAMP_LENGTH + 1] = "";
    int64_t time_ms;
    assert_true(assay_timestamp_parse("2028-02-29 23:59:07.04", &time_ms));
    assay_timestamp_spell(time_ms, text);
    assert_string_equal(text, "2028-02-29 23:59:07.040");
    const char *const refused[] = {"2026-02-29 00:00:00", "2026-01-01 24:00:00", "2026-01-01 00:00:60",
                                   "2026-01-01", ""};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(assay_timestamp_parse(refused[i], &time_ms));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_the_official_shape),
        cmocka_unit_test(disorder_changes_the_order_and_nothing_else),
        cmocka_unit_test(references_exist_from_the_first_event_in_any_mix),
        cmocka_unit_test(timestamps_go_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
