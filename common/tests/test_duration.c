/* Durations in each spelling, and text that is not one. */
#include "common/duration.h"
#include "common/tests/unit.h"

TEST(reads_each_spelling)
{
    static const struct {
        const char *text;
        int64_t millis;
    } cases[] = {{"50ms", 50},        {"10s", 10000},   {"10 SECOND", 10000}, {"10min", 600000},
                 {"90 min", 5400000}, {"1d", 86400000}, {"1.5h", 5400000},    {"-4s", -4000}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int64_t millis = 0;
        assert_true(common_duration_parse(cases[i].text, &millis));
        assert_int_equal(millis, cases[i].millis);
    }
}

TEST(refuses_other_text)
{
    static const char *const cases[] = {
        "", "10", "s", "10 parsecs", "0.5ms", "1s 2s", "99999999999999999999d"};
    int64_t millis;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_false(common_duration_parse(cases[i], &millis));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_each_spelling),
                                       cmocka_unit_test(refuses_other_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
