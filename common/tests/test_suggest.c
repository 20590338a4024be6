/* Suggestions for mistyped names. */
#include "common/suggest.h"
#include "common/tests/unit.h"

static const char *nearest(const char *typed)
{
    Suggestion suggestion = {.typed = typed};
    common_suggest_offer(&suggestion, "bidder");
    common_suggest_offer(&suggestion, "price");
    common_suggest_offer(&suggestion, "dateTime");
    return suggestion.best;
}

TEST(finds_a_close_name)
{
    assert_string_equal(nearest("pirce"), "price");
    assert_string_equal(nearest("date_time"), "dateTime");
}

TEST(offers_nothing_far_off)
{
    assert_null(nearest("channel"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_a_close_name),
                                       cmocka_unit_test(offers_nothing_far_off)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
