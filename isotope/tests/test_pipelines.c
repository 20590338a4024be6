/* Each case in tests/cases gives its worked-out answer or its error. On random input with late rows, each
 * gives one answer whatever the threads and the batch size, and however often it is stopped and resumed. */
#include <stdlib.h>
#include <string.h>

#include "common/tests/unit.h"
#include "scenario.h"

static const IsoOptions settings[] = {
    {.threads = 1},
    {.threads = 1, .batch_bytes = 7, .simd = "portable"},
    {.threads = 3, .batch_bytes = 40},
    {.threads = 2, .batch_bytes = 3000},
    {.threads = 5}, /* the input is a light round, which one thread takes alone */
};

#define SETTINGS (sizeof settings / sizeof *settings)

static json_object *field(json_object *test, const char *key)
{
    return json_object_object_get(test, key);
}

static const char *about(json_object *test)
{
    return json_object_get_string(field(test, "about"));
}

static void expect_output(json_object *test, const Scenario *scenario, const char *expected, uint64_t late)
{
    if (scenario->error.status != ISO_OK)
        fail_msg("%s: %s", about(test), scenario->error.message);
    char *actual = scenario_output(scenario);
    if (strcmp(actual, expected) != 0 || scenario->stats.late_rows != late)
        fail_msg("%s, on %d threads: expected %d late and\n%.400s\ngot %d late and\n%.400s", about(test),
                 scenario->stats.threads, (int)late, expected, (int)scenario->stats.late_rows, actual);
    free(actual);
}

static void check_exchanges(json_object *test, const IsoPlan *plan)
{
    char expected[32];
    snprintf(expected, sizeof expected, ": %d exchange", json_object_get_int(field(test, "exchanges")));
    if (field(test, "exchanges") && !strstr(iso_plan_explain(plan), expected))
        fail_msg("%s: %.80s", about(test), iso_plan_explain(plan));
}

static void check_answer(json_object *test)
{
    Scenario scenario;
    scenario_open(&scenario, field(test, "nodes"));
    scenario_write_input(&scenario, "a", field(test, "a"));
    scenario_write_input(&scenario, "b", field(test, "b"));
    const char *error = json_object_get_string(field(test, "error"));
    char *expected = error ? NULL : scenario_table(field(test, "rows"));
    for (size_t s = 0; s < SETTINGS; s++) {
        if (scenario.plan)
            scenario_run(&scenario, settings[s], false);
        if (error && !strstr(scenario.error.message, error))
            fail_msg("%s: expected the error \"%s\", got \"%s\"", about(test), error, scenario.error.message);
        if (error)
            continue;
        expect_output(test, &scenario, expected, json_object_get_int(field(test, "late")));
        if (!json_object_get_boolean(field(test, "updates")) && scenario.stats.retractions)
            fail_msg("%s: it retracted rows", about(test));
    }
    if (!error)
        check_exchanges(test, scenario.plan);
    free(expected);
    scenario_close(&scenario);
}

TEST(cases_give_their_answers)
{
    scenario_each(check_answer);
}

static void resume_after_every_round(Scenario *scenario, size_t batch_bytes)
{
    int runs = 0;
    do {
        IsoOptions options = {.threads = 1 + runs % 3,
                              .batch_bytes = batch_bytes,
                              .digest = true,
                              .state_dir = scenario->state_dir};
        if (!scenario_run(scenario, options, true))
            return;
        assert_int_equal(scenario->stats.restored, runs++ > 0);
    } while (scenario->stats.stopped);
    assert_true(runs >= 3);
}

static void check_invariance(json_object *test)
{
    static uint64_t seed;
    if (field(test, "error"))
        return;
    Scenario scenario;
    scenario_open(&scenario, field(test, "nodes"));
    scenario_write_random_input(&scenario, "a", ++seed);
    scenario_write_random_input(&scenario, "b", ++seed);
    assert_true(scenario_run(&scenario, (IsoOptions){.threads = 1, .digest = true}, false));
    IsoStats first = scenario.stats;
    char *expected = scenario_output(&scenario);
    if (!*expected)
        fail_msg("%s: random input gave no rows", about(test));
    for (size_t s = 1; s < SETTINGS; s++) {
        scenario_run(&scenario, settings[s], false);
        expect_output(test, &scenario, expected, first.late_rows);
    }
    resume_after_every_round(&scenario, 100);
    expect_output(test, &scenario, expected, first.late_rows);
    assert_int_equal(scenario.stats.digest, first.digest);
    assert_int_equal(scenario.stats.rows_in, first.rows_in);
    free(expected);
    scenario_close(&scenario);
}

TEST(answers_do_not_depend_on_threads_batches_or_restores)
{
    scenario_each(check_invariance);
}

/* Each window alone is more than a round may emit, so the aggregate holds its watermark back between them. */
TEST(windows_that_fire_over_several_rounds_are_complete_downstream)
{
    json_object *test =
        json_tokener_parse("{'about': 'large windows', 'nodes': ["
                           "  {'kind': 'SlideWindow', 'size': '4s', 'slide': '1s', 'on': 't'},"
                           "  {'kind': 'Aggregate', 'groupBy': ['v']},"
                           "  {'kind': 'Aggregate', 'groupBy': ['window_end'], 'select': [{'name': 'n', "
                           "'expression': 'COUNT(*)'}]}],"
                           " 'rows': [['01', 140000], ['02', 140000], ['03', 140000], ['04', 140000]]}");
    Scenario scenario;
    scenario_open(&scenario, field(test, "nodes"));
    FILE *input = scenario_create_input(&scenario, "a");
    for (int v = 0; v < 140000; v++)
        fprintf(input, "{\"v\":%d,\"t\":0}\n", v);
    fclose(input);
    resume_after_every_round(&scenario, 1 << 20);
    char *expected = scenario_table(field(test, "rows"));
    expect_output(test, &scenario, expected, 0);
    free(expected);
    json_object_put(test);
    scenario_close(&scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_give_their_answers),
        cmocka_unit_test(windows_that_fire_over_several_rounds_are_complete_downstream),
        cmocka_unit_test(answers_do_not_depend_on_threads_batches_or_restores)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
