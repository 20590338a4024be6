/* The heaps of the private JVMs, under limits that are given rather than set. */
#include "common/tests/unit.h"
#include "harness/nexmark/engines/jvm_memory.h"

static Error error;

TEST(a_large_machine_gives_each_its_full_share)
{
    MemoryLimit limit = {.limit = 20000};
    JvmMemory flink = {0}, broker = {0};
    assert_true(assay_memory_for_flink(limit, true, &flink, &error) &&
                assay_memory_for_broker(limit, &broker, &error));
    assert_true(flink.first_heap == 2048 && flink.heap == 12000 && flink.managed == 512 &&
                flink.network == 128);
    assert_true(broker.first_heap == 512 && broker.heap == 1024);
}

TEST(together_they_leave_room_for_what_is_outside_their_heaps)
{
    for (MemoryLimit limit = {.limit = 1200}; limit.limit < 20000; limit.limit += 100) {
        JvmMemory flink = {0}, broker = {0};
        assert_true(assay_memory_for_flink(limit, true, &flink, &error) &&
                    assay_memory_for_broker(limit, &broker, &error));
        assert_in_range(flink.first_heap, 128, flink.heap);
        assert_in_range(flink.heap + flink.managed + flink.network + broker.heap, 0, limit.limit - 500);
    }
}

TEST(too_little_is_refused_with_both_figures)
{
    JvmMemory memory;
    assert_false(assay_memory_for_flink((MemoryLimit){.limit = 500}, false, &memory, &error));
    assert_string_equal(error.text, "Flink needs about 574 MiB of memory, and this process may use 500 MiB");
    assert_true(assay_memory_for_broker((MemoryLimit){.limit = 500}, &memory, &error));
    assert_false(
        assay_memory_for_broker((MemoryLimit){.limit = 500, .counts_addresses = true}, &memory, &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_machine_gives_each_its_full_share),
        cmocka_unit_test(together_they_leave_room_for_what_is_outside_their_heaps),
        cmocka_unit_test(too_little_is_refused_with_both_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
