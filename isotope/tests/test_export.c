/* The export of each case in tests/cases, run as SQL on Isotope, leaves the table that its pipeline does. */
#include <stdlib.h>
#include <string.h>

#include "common/tests/unit.h"
#include "final_table.h"
#include "scenario.h"

static int failures;

static json_object *field(json_object *test, const char *key)
{
    return json_object_object_get(test, key);
}

static void report(json_object *test, const char *problem)
{
    fprintf(stderr, "%s: %s\n", json_object_get_string(field(test, "about")), problem);
    failures++;
}

/* The script writes a folder where the pipeline has written a file. */
static void run_script(json_object *test, Scenario *scenario, const char *script)
{
    FinalTable expected = {0}, actual = {0};

    assert_true(scenario_run(scenario, (IsoOptions){.threads = 1}, false));
    table_add_path(&expected, scenario->output);
    assert_int_equal(remove(scenario->output), 0);
    iso_plan_free(scenario->plan);
    scenario->plan = iso_plan_parse_sql("export.sql", script, strlen(script), NULL, 0, &scenario->error);
    if (!scenario->plan || !scenario_run(scenario, (IsoOptions){.threads = 2}, false)) {
        report(test, scenario->error.message);
    } else {
        table_add_path(&actual, scenario->output);
        if (!table_equals(&actual, &expected, false, stderr))
            report(test, script);
    }
    table_free(&expected);
    table_free(&actual);
}

static void check_export(json_object *test, uint64_t seed)
{
    const char *refusal = json_object_get_string(field(test, "unexported"));
    Scenario scenario;

    scenario_open(&scenario, field(test, "nodes"));
    assert_non_null(scenario.plan);
    for (const char *const *name = (const char *const[]){"a", "b", NULL}; *name; name++) {
        if (seed)
            scenario_write_random_input(&scenario, *name, 2 * seed + (**name == 'b'));
        else
            scenario_write_input(&scenario, *name, field(test, *name));
    }

    char *script = iso_plan_export_flink(scenario.plan, &scenario.error);
    if (script && (!refusal || seed))
        run_script(test, &scenario, script);
    else if (script || !refusal || !strstr(scenario.error.message, refusal))
        report(test, script ? "it was exported" : scenario.error.message);
    free(script);
    scenario_close(&scenario);
}

static void check_own_input(json_object *test)
{
    if (!field(test, "error"))
        check_export(test, 0);
}

static void check_random_input(json_object *test)
{
    static uint64_t seed;

    if (!field(test, "error") && !field(test, "late_export"))
        check_export(test, ++seed);
}

TEST(exports_give_their_pipelines_answers)
{
    failures = 0;
    scenario_each(check_own_input);
    assert_int_equal(failures, 0);
}

TEST(exports_agree_on_random_input_with_late_rows)
{
    failures = 0;
    scenario_each(check_random_input);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(exports_give_their_pipelines_answers),
                                       cmocka_unit_test(exports_agree_on_random_input_with_late_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
