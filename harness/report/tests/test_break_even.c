/* The size at which a device breaks even. */
#include "common/tests/unit.h"
#include "harness/report/break_even.h"

TEST(a_crossing_is_interpolated_whatever_the_order_of_sizes)
{
    SizedTimes times[] = {{1000, 100, 50}, {100, 10, 40}, {500, 50, 40}};
    BreakEven point = assay_break_even(times, 3);
    assert_int_equal(point.kind, BREAK_EVEN_BETWEEN);
    assert_float_equal(point.size, 400, 1e-3);
}

TEST(a_win_that_does_not_last_is_none)
{
    SizedTimes times[] = {{100, 10, 9}, {1000, 100, 100}};
    assert_int_equal(assay_break_even(times, 2).kind, BREAK_EVEN_NONE);
}

TEST(nothing_is_claimed_outside_the_sizes_measured)
{
    SizedTimes winning[] = {{100, 10, 9}, {1000, 100, 20}}, catching_up[] = {{100, 10, 90}, {1000, 100, 101}};
    BreakEven point = assay_break_even(winning, 2);
    assert_int_equal(point.kind, BREAK_EVEN_AT_MOST);
    assert_float_equal(point.size, 100, 0);
    assert_int_equal(assay_break_even(catching_up, 2).kind, BREAK_EVEN_NONE);
    assert_int_equal(assay_break_even(NULL, 0).kind, BREAK_EVEN_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossing_is_interpolated_whatever_the_order_of_sizes),
        cmocka_unit_test(a_win_that_does_not_last_is_none),
        cmocka_unit_test(nothing_is_claimed_outside_the_sizes_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
