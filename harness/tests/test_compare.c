/* What counts as the same answer. */
#include "common/tests/unit.h"
#include "harness/compare/answer.h"
#include "harness/compare/mismatch.h"
#include "harness/compare/value.h"
#include "harness/core/workdir.h"

#include <stdlib.h>
#include <string.h>

static char explanation[2048];

static size_t memory = SIZE_MAX;

/* Rows are JSON with ' for ", and | between them. */
static Answer *answer_of(const char *text)
{
    Answer *answer = assay_answer_new(assay_temporary_dir(), memory);
    OWNED_RECORD record = {.rules = &(CompareRules){0}};
    OWNED char *copy = assay_copy(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    Error error;
    int64_t number = 0;
    for (char *rest = copy, *line; (line = strsep(&rest, "|")) && *line;) {
        assert_true(assay_record_parse(&record, line, strlen(line), &error));
        assert_true(assay_answer_add(answer, &record, ++number, &error));
    }
    return answer;
}

static bool same_by(const char *expected, const char *actual, const CompareRules *rules)
{
    Answer *left = answer_of(expected), *right = answer_of(actual);
    OWNED char *text = NULL;
    Error error;
    assert_true(assay_answer_compare(left, right, rules, &text, &error));
    snprintf(explanation, sizeof explanation, "%s", text ? text : "");
    assay_answer_free(left);
    assay_answer_free(right);
    return !text;
}

static bool same(const char *expected, const char *actual)
{
    return same_by(expected, actual, &(CompareRules){.tolerance = 1e-10});
}

TEST(order_is_free_and_duplicates_count)
{
    assert_true(same("{'a':1,'b':2}|{'a':3}", "{'a':3}|{'b':2,'a':1}"));
    assert_false(same("{'a':1,'b':2}", "{'a':2,'b':1}"));
    assert_false(same("{'a':1}|{'a':1}|{'a':2}", "{'a':1}|{'a':2}|{'a':2}"));
    assert_false(same("{'a':1}|{'a':1}", "{'a':1}"));
    assert_non_null(strstr(explanation, "1 missing, 0 extra"));
    assert_false(same("", "{'a':1}"));
}

TEST(exact_values_are_equal_by_value)
{
    CompareRules exact = {0};
    assert_true(same_by("{'a':90800,'b':1.50,'c':0}", "{'a':9.08E+4,'b':0.015e2,'c':-0.0}", &exact));
    assert_false(same_by("{'a':8374822809464136432.756}", "{'a':8374822809464136432.757}", &exact));
    assert_false(same("{'a':9007199254740993}", "{'a':9007199254740992}"));
    assert_false(same("{'a':9007199254740993}|{'a':0.5}", "{'a':9007199254740992}|{'a':0.5}"));
    assert_false(same("{'a':100000000000000000000001}", "{'a':100000000000000000000002}"));
    assert_false(same("{'a':10}", "{'a':1}") || same("{'a':1}", "{'a':-1}"));
    assert_true(same("{'t':'2026-01-01 00:00:30.500','u':'2026-01-01 00:00:30.000'}",
                     "{'t':'2026-01-01T00:00:30.5','u':'2026-01-01 00:00:30'}"));
    assert_false(same("{'t':'2026-01-01 00:00:30.5'}", "{'t':'2026-01-01 00:00:30.05'}"));
    assert_true(same("{'s':'\\u00e9\\ud83d\\ude00\\/'}", "{'s':'é😀/'}"));
    assert_false(same("{'s':'a\\u0000b'}", "{'s':'a\\u0000c'}"));
}

TEST(types_stay_apart)
{
    const char *const values[] = {"{'a':null}",      "{'a':'null'}", "{'a':0}",   "{'a':'0'}",
                                  "{'a':''}",        "{'a':false}",  "{'a':NaN}", "{'a':Infinity}",
                                  "{'a':-Infinity}", "{'a':[]}",     "{'a':{}}",  "{}"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        for (size_t j = 0; j < COUNT_OF(values); j++)
            assert_int_equal(same(values[i], values[j]), i == j);
}

TEST(floats_match_within_the_tolerance)
{
    assert_true(same("{'a':1000000.0,'p':[{'x':1.0}]}", "{'a':1000000.00009,'p':[{'x':1.00000000001}]}"));
    assert_true(same("{'a':1000000}", "{'a':1000000.00009}"));
    assert_false(same("{'a':1000000.0}", "{'a':1000000.00011}"));
    assert_false(same("{'a':0.0}", "{'a':1e-300}"));
    CompareRules scaled = {1e-10, &(ColumnRule){"a", 1e7, 0}, .count = 1};
    assert_true(same_by("{'a':1e-8}", "{'a':-3e-8}", &scaled));
    assert_false(same_by("{'b':1e-8}", "{'b':-3e-8}", &scaled));
}

TEST(retractions_fold_first)
{
    assert_true(same("{'a':2}", "{'_retract':true,'a':1}|{'a':1.0}|{'a':2}"));
    assert_false(same("{'a':2}", "{'a':2}|{'_retract':true,'a':1}"));
    assert_non_null(strstr(explanation, "retracted more often"));
}

enum {
    MAX_POINTS = 6
};

typedef struct {
    double x, y;
} Spot;

/* Tries every way to give the spots from `next` on a partner each. */
static bool can_pair(const Spot *left, const Spot *right, int count, int next, unsigned taken,
                     double tolerance)
{
    for (int i = 0; next < count && i < count; i++)
        if (!(taken >> i & 1) && assay_relative_error(left[next].x, right[i].x, 0) <= tolerance &&
            assay_relative_error(left[next].y, right[i].y, 0) <= tolerance &&
            can_pair(left, right, count, next + 1, taken | 1U << i, tolerance))
            return true;
    return next == count;
}

/* Neighbours on the grid are close and spots two apart are not, so that chains and duplicates are common. */
TEST(matching_agrees_with_exhaustive_search)
{
    const double tolerance = 0.015;
    unsigned seed = 1;
    int matches = 0;
    for (int round = 0; round < 5000; round++) {
        Spot spots[2][MAX_POINTS];
        Buffer texts[2] = {0};
        int count = 1 + rand_r(&seed) % MAX_POINTS;
        for (int side = 0; side < 2; side++) {
            for (int i = 0; i < count; i++) {
                spots[side][i] = (Spot){100 + rand_r(&seed) % 4, -100 - rand_r(&seed) % 3};
                assay_buffer_print(&texts[side], "{'x':%.1f,'y':%.1f}|", spots[side][i].x, spots[side][i].y);
            }
        }
        bool possible = can_pair(spots[0], spots[1], count, 0, 0, tolerance);
        if (same_by(texts[0].bytes, texts[1].bytes, &(CompareRules){.tolerance = tolerance}) != possible)
            fail_msg("%s against %s", texts[0].bytes, texts[1].bytes);
        matches += possible;
        assay_buffer_free(&texts[0]);
        assay_buffer_free(&texts[1]);
    }
    assert_in_range(matches, 1000, 4000);
}

TEST(one_wrong_row_is_found_among_many_near_ones)
{
    OWNED_BUFFER expected = {0};
    OWNED_BUFFER actual = {0};
    for (int i = 0, count = 50000; i < count; i++) {
        assay_buffer_print(&expected, "{'c':0.5,'x':%d.5}|", i);
        assay_buffer_print(&actual, "{'c':0.5,'x':%d.%s}|", count - 1 - i, i == 7 ? "6" : "500000000001");
    }
    assert_false(same(expected.bytes, actual.bytes));
    assert_non_null(strstr(explanation, "1 missing, 1 extra"));
    assert_non_null(strstr(explanation, "column x: 49992.5 against 49992.6"));
}

TEST(a_mismatch_names_its_kind_and_its_windows)
{
    assert_false(same("{'a':1}|{'a':2}", "{'a':1}"));
    assert_non_null(strstr(explanation, "rows missing: "));
    assert_false(same("{'a':1}", "{'a':1}|{'a':2}"));
    assert_non_null(strstr(explanation, "rows extra: "));
    assert_null(strstr(explanation, "window"));
    assert_false(same("{'starttime':5}|{'starttime':4}|{'starttime':3,'n':1}|{'starttime':2}|{'starttime':1}|"
                      "{'starttime':0}",
                      "{'starttime':3,'n':2}|{'starttime':0}"));
    assert_non_null(strstr(explanation, "rows different and missing: "));
    assert_non_null(strstr(explanation, "\n  in the window from 1: 1 missing, 0 extra"
                                        "\n  in the window from 2: 1 missing, 0 extra"
                                        "\n  in the window from 3: 1 missing, 1 extra"
                                        "\n  in later windows, up to the one from 5: 2 missing, 0 extra\n"));
    assert_false(
        same("{'window_end':'2026-01-01 00:00:10','n':1}", "{'window_end':'2026-01-01T00:00:10.0','n':2}"));
    assert_non_null(strstr(explanation, "rows different: "));
    assert_non_null(strstr(explanation, "in the window to 2026-01-01 00:00:10: 1 missing, 1 extra"));
}

TEST(a_disk_that_is_too_small_is_refused_first)
{
    Answer *answer = assay_answer_new(assay_temporary_dir(), 1);
    assay_answer_expect(answer, INT64_MAX);
    Error error;
    assert_false(assay_answer_add(answer, &(Record){0}, 1, &error));
    assert_non_null(strstr(error.text, "is needed for a result that does not fit in memory"));
    assert_int_equal(error.code, ERROR_NO_SPACE);
    assay_answer_free(answer);
}

TEST(the_sum_of_an_answer_is_the_same_on_disk)
{
    Answer *whole = answer_of("{'a':1}|{'a':2}");
    memory = 1;
    Answer *spilled = answer_of("{'a':2}|{'a':3}|{'a':1}|{'_retract':true,'a':3}");
    assert_true(assay_fingerprint_equal(assay_answer_sum(whole), assay_answer_sum(spilled)));
    assay_answer_free(whole);
    assay_answer_free(spilled);
}

static int spill_every_row(void **state)
{
    (void)state;
    memory = 1;
    return 0;
}

static int spill_often(void **state)
{
    (void)state;
    memory = 1 << 18;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_is_free_and_duplicates_count),
        cmocka_unit_test(exact_values_are_equal_by_value),
        cmocka_unit_test(types_stay_apart),
        cmocka_unit_test(floats_match_within_the_tolerance),
        cmocka_unit_test(retractions_fold_first),
        cmocka_unit_test(matching_agrees_with_exhaustive_search),
        cmocka_unit_test(one_wrong_row_is_found_among_many_near_ones),
        cmocka_unit_test(a_mismatch_names_its_kind_and_its_windows),
        cmocka_unit_test(a_disk_that_is_too_small_is_refused_first),
        cmocka_unit_test(the_sum_of_an_answer_is_the_same_on_disk),
        /* The same, on disk. */
        cmocka_unit_test_setup(order_is_free_and_duplicates_count, spill_every_row),
        cmocka_unit_test_setup(exact_values_are_equal_by_value, spill_every_row),
        cmocka_unit_test_setup(floats_match_within_the_tolerance, spill_every_row),
        cmocka_unit_test_setup(retractions_fold_first, spill_every_row),
        cmocka_unit_test_setup(a_mismatch_names_its_kind_and_its_windows, spill_every_row),
        cmocka_unit_test_setup(one_wrong_row_is_found_among_many_near_ones, spill_often),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
