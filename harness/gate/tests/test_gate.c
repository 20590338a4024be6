/* The gate's rule, its sampling and its digests, on times that are given rather than measured. */
#include "common/tests/unit.h"
#include "harness/compare/value.h"
#include "harness/gate/sampler.h"
#include "harness/gate/verdict.h"

#include <string.h>

static const SuiteSettings checking = {.runs = 3, .check_regression = true, .threshold = 15};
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
    assay_json_set_number(result->fields, "median_ms", 100);
    Gate open = {.settings = &checking, .results = &results, .baseline = assay_results_describe(&results)};
    for (Sampler sampler = assay_sampler_open(&open, result); assay_sampler_wants(&sampler);)
        assay_samples_add(&result->samples_ms, result->samples_ms.count < burst ? first : later);
    size_t count = result->samples_ms.count;
    *median = assay_samples_median(&result->samples_ms);
    assay_gate_close(&open);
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

static int readings;

/* Half as fast again for its first readings, and then at the baseline's pace. */
static double disturbed_pace(int cores)
{
    (void)cores;
    return ++readings <= 500 ? 300 : 200;
}

static void samples_of_a_disturbed_machine_are_set_aside(void **state)
{
    (void)state;
    Results results;
    assay_results_init(&results, "suite");
    Result *result = assay_results_add(&results, "query", "system");
    SuiteSettings patient = checking;
    patient.sample_ms = 3600000;
    Gate open = {.settings = &patient, .results = &results};
    Sampler sampler = assay_sampler_open(&open, result);
    sampler.pace = disturbed_pace;
    sampler.baseline_ms = 100;
    sampler.baseline_pace = 200;
    while (assay_sampler_wants(&sampler))
        assay_samples_add(&result->samples_ms, readings <= 500 ? 150 : 100);
    assert_true(assay_samples_quantile(&result->samples_ms, 1) == 100);
    assert_true(assay_json_number(result->fields, "samples_set_aside") == 500);
    assay_results_free(&results);

    assert_true(on_median("{'median_ms': 100, 'pace_us': 200}", "{'median_ms': 150, 'pace_us': 300}").noisy);
    assert_false(on_median("{'median_ms': 100, 'pace_us': 200}", "{'median_ms': 150, 'pace_us': 201}").noisy);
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
    Gate open = {.settings = &checking, .results = &results};
    Result *result = NULL;
    for (size_t run = 0; run < COUNT_OF(floats); run++) {
        RowSet *rows = assay_rows_new();
        for (size_t i = 0; i < 2; i++) {
            assay_rows_cell(rows, "x", CELL_FLOAT, floats[run][i], strlen(floats[run][i]));
            add_row(rows, i ? "2" : "1", "a", 1);
        }
        result = assay_results_add(&results, "query", "system");
        assay_result_judge(result, STATUS_OK, NULL);
        assay_samples_add(&result->samples_ms, 1);
        assay_gate_vouch_rows(&open, result, rows, &(CompareRules){.tolerance = 1e-10});
        open.baseline = open.baseline ? open.baseline : assay_results_describe(&results);
        assay_rows_free(rows);
    }
    Status status = result->status;
    assay_gate_close(&open);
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
        cmocka_unit_test(samples_of_a_disturbed_machine_are_set_aside),
        cmocka_unit_test(a_digest_depends_on_the_rows_alone),
        cmocka_unit_test(floats_may_move_only_within_the_tolerance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
