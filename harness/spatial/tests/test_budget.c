/* The private server's share of memory. */
#include "common/tests/unit.h"
#include "harness/spatial/server/budget.h"

#define MIB (1024LL * 1024)

TEST(pools_and_one_query_fit_the_limit_beside_the_programs)
{
    for (long long limit_mib = 768; limit_mib <= 65536; limit_mib += 256) {
        for (int cores = 1; cores <= 8; cores++) {
            Budget budget = assay_budget_of(limit_mib * MIB, cores);
            assert_true(2 * budget.pool_mib + 3 * budget.work_mib * (cores + 1) <= limit_mib - 512);
            assert_true(2 * budget.pool_mib + budget.query_mib <= limit_mib - 512);
        }
    }
}

TEST(a_large_machine_gets_the_most_and_a_tiny_one_still_starts)
{
    Budget large = assay_budget_of(65536 * MIB, 16), tiny = assay_budget_of(256 * MIB, 2);
    assert_int_equal(large.pool_mib, 2048);
    assert_int_equal(large.work_mib, 256);
    assert_int_equal(large.query_mib, 256);
    assert_int_equal(tiny.pool_mib, 16);
    assert_int_equal(tiny.work_mib, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_and_one_query_fit_the_limit_beside_the_programs),
        cmocka_unit_test(a_large_machine_gets_the_most_and_a_tiny_one_still_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
