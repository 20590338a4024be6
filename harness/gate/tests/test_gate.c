/* The gate's rule, its sampling and its digests, on times that are given rather than measured. */
#include "common/tests/unit.h"
#include "harness/compare/value.h"
#include "harness/gate/digest.h"
#include "harness/gate/sampler.h"
#include "harness/gate/verdict.h"

#include <math.h>
#include <string.h>

static const GateSettings checking = {.checks = true, .threshold = 15};
static const Gate gate = {.settings = &checking, .exempt = "flink"};

static Finding on_median(const char *before, const char *now)
{
    OWNED_JSON *a = json_tokener_parse(before);
    OWNED_JSON *b = json_tokener_parse(now);
    return assay_verdict_on_median(&gate, a, b);
}

static Verdict on_latency(const char *now)
{
    OWNED_JSON *a = json_tokener_parse("{'live': {'rate': 1000}, 'latency_ms': {'p50': 1, 'p99': 20}}");
    OWNED_JSON *b = json_tokener_parse(now);
    Finding finding;
    assert_true(assay_verdict_on_latency(&gate, a, b, &finding));
    return finding.verdict;
}

static void the_limit_itself_passes(void **state)
{
    (void)state;
    assert_int_equal(on_median("{'median_ms': 0.7}", "{'median_ms': 0.805}").verdict, VERDICT_PASSED);
    assert_int_equal(on_median("{'median_ms': 100}", "{'median_ms': 115.01}").verdict, VERDICT_REGRESSED);
    assert_int_equal(on_median("{'median_ms': 100}", "{'median_ms': 900, 'system': 'flink'}").verdict,
                     VERDICT_EXEMPT);
    assert_int_equal(on_median("{'median_ms': 100}", "{'status': 'skipped'}").verdict, VERDICT_MISSING);
}

static void noise_is_named_and_changes_no_verdict(void **state)
{
    (void)state;
    Finding steady = on_median("{'median_ms': 100}", "{'median_ms': 120, 'samples_ms': [119, 120, 121]}");
    Finding noisy = on_median("{'median_ms': 100}", "{'median_ms': 120, 'samples_ms': [95, 120, 160]}");
    assert_true(steady.verdict == VERDICT_REGRESSED && !steady.noisy);
    assert_true(noisy.verdict == VERDICT_REGRESSED && noisy.noisy);
}

static void live_runs_are_gated_on_p99(void **state)
{
    (void)state;
    assert_int_equal(on_latency("{'live': {'rate': 1000}, 'latency_ms': {'p50': 9, 'p99': 23}}"),
                     VERDICT_PASSED);
    assert_int_equal(on_latency("{'live': {'rate': 1000}, 'latency_ms': {'p99': 24}}"), VERDICT_REGRESSED);
    assert_int_equal(on_latency("{'live': {'rate': 1000}, 'latency_ms': {'p99': null}}"), VERDICT_MISSING);
    assert_int_equal(on_latency("{'live': {'rate': 2000}, 'latency_ms': {'p99': 99}}"), VERDICT_NEW);
    assert_int_equal(on_latency("{'median_ms': 5}"), VERDICT_MISSING);
}

/* Samples against a baseline of 100 ms: `first` until `burst` have been taken, and then `later`. */
static size_t samples_taken(double first, size_t burst, double later, double *median)
{
    Results results;
    assay_results_init(&results, "suite");
    Result *result = assay_results_add(&results, "query", "system");
    assay_samples_add(&result->samples_ms, 100);
    Gate open = {
        .settings = &checking, .results = &results, .runs = 3, .baseline = assay_results_describe(&results)};
    assay_samples_free(&result->samples_ms);
    for (Sampler sampler = assay_sampler_open(&open, result, NAN); assay_sampler_wants(&sampler);)
        assay_samples_add(&result->samples_ms, result->samples_ms.count < burst ? first : later);
    size_t count = result->samples_ms.count;
    *median = assay_samples_median(&result->samples_ms);
    json_object_put(open.baseline);
    assay_results_free(&results);
    return count;
}

static void a_suspect_is_measured_again(void **state)
{
    (void)state;
    double median;
    assert_int_equal(samples_taken(101, 3, 999, &median), 3);
    assert_int_equal(samples_taken(160, 6, 101, &median), 15);
    assert_true(median == 101);
    assert_int_equal(samples_taken(110, 3, 125, &median), 15);
    assert_true(median == 125);
}

/* A machine whose pace changes every ten readings, between two that it is given. */
static struct {
    double paces[2], waiting;
    int readings, disturbed; /* for so many readings at the start, another process has half of the CPU */
} machine;

static double present_pace(void)
{
    return machine.paces[machine.readings / 10 % 4 == 0] * (machine.readings <= machine.disturbed ? 2 : 1);
}

static Yardstick read_machine(int cores)
{
    (void)cores;
    machine.readings++;
    return (Yardstick){present_pace(), machine.readings <= machine.disturbed ? 0.5 : machine.waiting};
}

/* The entry of a query that takes `ms` at a pace of 200, and follows the pace to the power `slope`. */
static json_object *sampled(json_object *baseline, double ms, double slope, double usual_pace,
                            double rare_pace)
{
    Results results;
    assay_results_init(&results, "suite");
    Result *result = assay_results_add(&results, "query", "system");
    assay_samples_add(&result->samples_ms, ms);
    GateSettings settings = {
        .creates = !baseline, .checks = baseline != NULL, .threshold = 5, .sample_ms = 3600000};
    Gate open = {.settings = &settings, .results = &results, .runs = 3};
    Sampler sampler = assay_sampler_open(&open, result, slope > 0 ? 1 : 0);
    sampler.read = read_machine;
    sampler.baseline_ms = assay_json_number(baseline, "median_ms");
    sampler.baseline_pace = assay_pace_read(baseline);
    machine.paces[0] = usual_pace;
    machine.paces[1] = rare_pace;
    machine.readings = 0;
    /* Many at a time, since every decision goes over all of them. */
    while (assay_sampler_wants(&sampler)) {
        for (int i = 0; i < 100; i++) {
            Yardstick reading = i ? read_machine(1) : (Yardstick){0};
            if (i) {
                assay_samples_add(&sampler.readings.us, reading.us);
                assay_samples_add(&sampler.readings.waiting, reading.waiting);
            }
            assay_samples_add(&result->samples_ms, ms * pow(present_pace() / 200, slope));
        }
    }
    assay_sampler_close(&sampler);
    json_object *entry = assay_result_describe(result, "suite");
    assay_results_free(&results);
    return entry;
}

static Verdict checked(json_object *baseline, double ms, double slope, double usual_pace, double rare_pace)
{
    static const GateSettings strict = {.checks = true, .threshold = 5};
    OWNED_JSON *now = sampled(baseline, ms, slope, usual_pace, rare_pace);
    return assay_verdict_on_median(&(Gate){.settings = &strict}, baseline, now).verdict;
}

static void a_change_of_pace_neither_feigns_nor_hides_a_slowdown(void **state)
{
    (void)state;
    const double slopes[] = {0, 0.6, 1}, paces[] = {200, 300};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        for (int slow = 0; slow < 2; slow++) {
            OWNED_JSON *baseline = sampled(NULL, 100, slopes[i], paces[slow], paces[!slow]);
            assert_int_equal(checked(baseline, 100, slopes[i], paces[!slow], paces[!slow]), VERDICT_PASSED);
            assert_int_equal(checked(baseline, 110, slopes[i], paces[!slow], paces[!slow]),
                             VERDICT_REGRESSED);
        }
    }
}

static void samples_of_a_disturbed_machine_are_set_aside(void **state)
{
    (void)state;
    OWNED_JSON *baseline = sampled(NULL, 100, 1, 200, 200);
    machine.disturbed = 500;
    OWNED_JSON *now = sampled(baseline, 100, 1, 200, 200);
    machine.disturbed = 0;
    assert_true(assay_json_number(now, "median_ms") == 100);
    assert_true(assay_json_number(now, "samples_set_aside") >= 500);
}

static void a_busy_machine_is_told_from_a_regression(void **state)
{
    (void)state;
    OWNED_JSON *baseline = sampled(NULL, 100, 1, 200, 200);
    assert_int_equal(checked(baseline, 150, 1, 201, 201), VERDICT_REGRESSED);
    assert_int_equal(checked(baseline, 100, 1, 300, 300), VERDICT_BUSY);
    assert_int_equal(checked(baseline, 600, 1, 300, 300), VERDICT_REGRESSED);
    assert_int_equal(checked(baseline, 70, 1, 300, 300), VERDICT_PASSED);
    machine.waiting = 0.5;
    assert_int_equal(checked(baseline, 150, 1, 201, 201), VERDICT_BUSY);
    machine.waiting = 0;
}

static void add_row(RowSet *rows, const char *id, const char *name, int64_t weight)
{
    assay_rows_cell(rows, "id", CELL_EXACT, id, strlen(id));
    assay_rows_cell(rows, "name", CELL_TEXT, name, strlen(name));
    assay_rows_end(rows, weight, 0);
}

/* Baselines hold these digests. If this value has to change, so does DIGEST_VERSION. */
static void a_digest_depends_on_the_rows_alone(void **state)
{
    (void)state;
    RowSet *rows[] = {assay_rows_new(), assay_rows_new(), assay_rows_new()};
    add_row(rows[0], "1", "a", 1);
    add_row(rows[0], "2", "b", 1);

    add_row(rows[1], "7", "x", 1);
    add_row(rows[1], "2.0", "b", 1);
    add_row(rows[1], "7", "x", -1);
    add_row(rows[1], "1", "a", 1);

    add_row(rows[2], "1", "b", 1);
    add_row(rows[2], "2", "a", 1);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        OWNED char *digest = assay_answer_digest(assay_rows_sum(rows[i]));
        if (i < 2)
            assert_string_equal(digest, "1:435fd795202e7e02671d7a37e08341d8");
        else
            assert_string_not_equal(digest, "1:435fd795202e7e02671d7a37e08341d8");
        assay_rows_free(rows[i]);
    }
}

/* Two rows with these floats, against a baseline in which they were 1.5 and 2.5. */
static Status status_with(const char *first, const char *second)
{
    const char *const floats[][2] = {{"1.5", "2.5"}, {first, second}};
    Results results;
    assay_results_init(&results, "suite");
    Gate open = {.settings = &checking, .results = &results, .runs = 3};
    Result *result = NULL;
    for (size_t run = 0; run < COUNT_OF(floats); run++) {
        OWNED_ANSWER *answer = assay_answer_new(".", 0);
        for (size_t i = 0; i < 2; i++) {
            assay_rows_cell(assay_answer_rows(answer), "x", CELL_FLOAT, floats[run][i],
                            strlen(floats[run][i]));
            assay_rows_cell(assay_answer_rows(answer), "id", CELL_EXACT, i ? "2" : "1", 1);
            assert_true(assay_answer_end_row(answer, &(Error){0}));
        }
        result = assay_results_add(&results, "query", "system");
        assay_result_judge(result, STATUS_OK, NULL);
        assay_samples_add(&result->samples_ms, 1);
        assay_gate_vouch(&open, result, answer, &(CompareRules){.tolerance = 1e-10});
        open.baseline = open.baseline ? open.baseline : assay_results_describe(&results);
    }
    Status status = result->status;
    json_object_put(open.baseline);
    assay_results_free(&results);
    return status;
}

static void floats_may_move_only_within_the_tolerance(void **state)
{
    (void)state;
    assert_int_equal(status_with("1.5000000001", "2.5000000002"), STATUS_OK);
    assert_int_equal(status_with("1.50000001", "2.5"), STATUS_FAILED);
    assert_int_equal(status_with("2.5", "1.5"), STATUS_FAILED);
    assert_int_equal(status_with("NaN", "2.5"), STATUS_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limit_itself_passes),
        cmocka_unit_test(noise_is_named_and_changes_no_verdict),
        cmocka_unit_test(live_runs_are_gated_on_p99),
        cmocka_unit_test(a_suspect_is_measured_again),
        cmocka_unit_test(a_change_of_pace_neither_feigns_nor_hides_a_slowdown),
        cmocka_unit_test(samples_of_a_disturbed_machine_are_set_aside),
        cmocka_unit_test(a_busy_machine_is_told_from_a_regression),
        cmocka_unit_test(a_digest_depends_on_the_rows_alone),
        cmocka_unit_test(floats_may_move_only_within_the_tolerance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
