/* State is freed as time passes: on a stream four times as long, snapshots and memory do not grow. */
#include <stdio.h>

#include "common/tests/unit.h"
#include "scenario.h"

/* Keys move on with time, as ids do. */
static void write_stream(const Scenario *scenario, const char *name, int rows)
{
    FILE *file = scenario_create_input(scenario, name);
    for (int i = 0; i < rows; i++)
        fprintf(file, "{\"k\":\"%d\",\"v\":%d,\"t\":%d}\n", i / 3, i % 7, i * 10);
    fclose(file);
}

static IsoStats measure(json_object *test, int rows)
{
    Scenario scenario;
    scenario_open(&scenario, json_object_object_get(test, "nodes"));
    write_stream(&scenario, "a", rows);
    write_stream(&scenario, "b", rows);
    assert_true(scenario_run(
        &scenario, (IsoOptions){.threads = 1, .batch_bytes = 4096, .discard = true, .measure_state = true},
        false));
    scenario_close(&scenario);
    return scenario.stats;
}

static int checked[2];

static void check_growth(json_object *test)
{
    json_object *frees = json_object_object_get(test, "frees");
    if (!frees)
        return;
    IsoStats brief = measure(test, 12000), longer = measure(test, 48000);
    bool flat = longer.state_bytes < brief.state_bytes * 5 / 4 &&
                longer.peak_memory_bytes < brief.peak_memory_bytes * 5 / 4;
    if (flat != json_object_get_boolean(frees))
        fail_msg("%s: snapshots of %d and %d bytes, memory of %d and %d",
                 json_object_get_string(json_object_object_get(test, "about")), (int)brief.state_bytes,
                 (int)longer.state_bytes, (int)brief.peak_memory_bytes, (int)longer.peak_memory_bytes);
    checked[flat]++;
}

TEST(state_grows_only_where_nothing_can_free_it)
{
    scenario_each(check_growth);
    assert_true(checked[false] > 0 && checked[true] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(state_grows_only_where_nothing_can_free_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
