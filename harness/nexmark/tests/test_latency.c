/* Which event a live result is traced to, and what its delays add up to. */
#include "common/tests/unit.h"
#include "harness/core/files.h"
#include "harness/core/workdir.h"
#include "harness/nexmark/measure/latency.h"
#include "harness/nexmark/measure/triggers.h"
#include "harness/nexmark/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AT(second) "\"2026-01-01 00:00:" second "\""
#define EVENT(fields, second) "{" fields ",\"dateTime\":" AT(second) "}\n"

/* In the feed: auction 7, person 1, auction 8, then the bids, at positions 3 to 8 and on partitions 0, 1,
 * 0... */
static const char *const files[STREAM_COUNT] = {
    EVENT("\"id\":1", "01"),
    EVENT("\"id\":7,\"seller\":1", "00") EVENT("\"id\":8,\"seller\":1", "02"),
    EVENT("\"price\":5", "03") EVENT("\"price\":6", "04") EVENT("\"price\":6", "12")
        EVENT("\"price\":7", "10") EVENT("\"price\":8", "13") EVENT("\"price\":9", "11"),
};

/* The position of the result's trigger, or -1. */
static int trace(const char *trigger, Stream first, Stream last, const char *result)
{
    WorkDir work;
    Error error;
    assert_true(assay_workdir_open(&work, NULL, &error));
    OWNED_JSON *words = json_tokener_parse(trigger);
    OWNED_JSON *params = json_tokener_parse("{'size':'10s'}");
    Tables tables = {.input = work.path};
    assert_true(assay_tables_open(&tables, &error));
    Query query = {.trigger = words,
                   .params = params,
                   .tables = tables.items + first,
                   .table_count = last - first + 1,
                   .origin = {.tables = tables.items, STREAM_COUNT}};
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        assert_true(assay_file_write(tables.items[stream]->path, files[stream], &error));
        tables.items[stream]->delay_ms = 1000;
        tables.items[stream]->partitions = 2;
    }
    query.origin.probe_every = assay_json_is(words, "kind", "probe") ? 3 : 0;
    Triggers *triggers = assay_triggers_index(&query, &error);
    OWNED_RECORD record = {0};
    assert_true(triggers && assay_record_parse(&record, result, strlen(result), &error));
    double due_ms = assay_triggers_due(triggers, &record, &(Pace){.rate = 1000});
    assay_triggers_free(triggers);
    assay_workdir_close(&work);
    return isnan(due_ms) ? -1 : (int)due_ms;
}

TEST(a_row_is_its_own_trigger_unless_it_has_a_twin)
{
    assert_int_equal(trace("{'kind':'row','columns':'price'}", BID, BID, "{\"price\":7}"), 6);
    assert_int_equal(trace("{'kind':'row','columns':'price'}", BID, BID, "{\"price\":6}"), -1);
    assert_int_equal(trace("{'kind':'row','columns':'price,dateTime'}", BID, BID,
                           "{\"price\":6,\"dateTime\":" AT("12.000") "}"),
                     5);
}

TEST(a_join_waits_for_its_later_input)
{
    const char *join =
        "{'kind':'join','result':'n','first':'auction.id','link':'seller','second':'person.id'}";
    assert_int_equal(trace(join, PERSON, AUCTION, "{\"n\":7}"), 1);
    assert_int_equal(trace(join, PERSON, AUCTION, "{\"n\":8}"), 2);
}

TEST(a_window_waits_for_the_slowest_partition)
{
    assert_int_equal(trace("{'kind':'window','time':'t'}", BID, BID, "{\"t\":" AT("10") "}"), 8);
    assert_int_equal(trace("{'kind':'window','time':'t','size':'size'}", BID, BID, "{\"t\":" AT("03") "}"),
                     8);
    assert_int_equal(trace("{'kind':'window','time':'t'}", BID, BID, "{\"t\":" AT("20") "}"), -1);
}

TEST(a_probe_is_triggered_by_its_bid)
{
    assert_int_equal(trace("{'kind':'probe','result':'k'}", AUCTION, BID, "{\"k\":4000000000000000001}"), 9);
    assert_int_equal(trace("{'kind':'probe','result':'k'}", AUCTION, BID, "{\"k\":7}"), -1);
}

/* Twenty seconds of triggers, `gap_ms` apart. Each has a prompt result, and one that is read at read_at(due).
 */
static Latency simulate(int gap_ms, double (*read_at)(double))
{
    Deliveries deliveries = {0};
    for (int due_ms = 0; due_ms < 20000; due_ms += gap_ms) {
        assay_deliveries_add(&deliveries, due_ms, read_at(due_ms));
        assay_deliveries_add(&deliveries, due_ms, due_ms + 1);
        assay_deliveries_add(&deliveries, NAN, due_ms);
    }
    Latency latency = assay_latency_of(&deliveries, 0, 20000);
    free(deliveries.items);
    return latency;
}

static double cold_at_first(double due_ms)
{
    return fmax(due_ms + 5, 1500);
}

static double paused_near_the_end(double due_ms)
{
    return due_ms >= 17000 && due_ms < 19000 ? 19005 : due_ms + 5;
}

static double a_tenth_too_slow(double due_ms)
{
    return due_ms * 1.1 + 5;
}

TEST(each_trigger_counts_once_after_the_warm_up)
{
    Latency latency = simulate(10, cold_at_first);
    assert_int_equal(latency.triggers, 1800);
    assert_true(assay_latency_is_sustained(&latency, 0) && latency.p50 == 5 && latency.p99 == 5);
    latency = simulate(200, cold_at_first);
    assert_true(latency.triggers == 90 && latency.p95 == 5 && isnan(latency.p99));
}

TEST(a_pause_shows_in_the_tail_and_growing_lag_is_not_sustained)
{
    Latency latency = simulate(10, paused_near_the_end);
    assert_true(assay_latency_is_sustained(&latency, 0) && latency.p50 == 5 && latency.p99 > 1800);
    latency = simulate(10, a_tenth_too_slow);
    assert_false(assay_latency_is_sustained(&latency, 0) || assay_latency_is_level(&latency));
}

static double six_seconds_behind(double due_ms)
{
    return due_ms + 6000;
}

static double catching_up(double due_ms)
{
    return fmax(due_ms + 5, 6000 + due_ms / 2);
}

TEST(a_backlog_that_stays_level_or_shrinks_is_not_sustained)
{
    Latency level = simulate(10, six_seconds_behind), shrinking = simulate(10, catching_up);
    assert_false(assay_latency_is_sustained(&level, 5));
    assert_false(assay_latency_is_sustained(&shrinking, 5) || assay_latency_is_level(&shrinking));
    /* Unless the engine is just as slow with nothing to do. */
    assert_true(assay_latency_is_level(&level) && assay_latency_is_sustained(&level, 5990));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_its_own_trigger_unless_it_has_a_twin),
        cmocka_unit_test(a_join_waits_for_its_later_input),
        cmocka_unit_test(a_window_waits_for_the_slowest_partition),
        cmocka_unit_test(a_probe_is_triggered_by_its_bid),
        cmocka_unit_test(a_backlog_that_stays_level_or_shrinks_is_not_sustained),
        cmocka_unit_test(each_trigger_counts_once_after_the_warm_up),
        cmocka_unit_test(a_pause_shows_in_the_tail_and_growing_lag_is_not_sustained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
