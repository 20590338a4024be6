/* State is freed as time passes: on a stream four times as long, snapshots and memory do not grow. */
#include <stdio.h>
#include <string.h>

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

static bool is_flat(IsoStats brief, IsoStats longer)
{
    return longer.state_bytes < brief.state_bytes * 5 / 4 &&
           longer.peak_memory_bytes < brief.peak_memory_bytes * 5 / 4;
}

static int checked[2];

static void check_growth(json_object *test)
{
    json_object *frees = json_object_object_get(test, "frees");
    if (!frees)
        return;
    IsoStats brief = measure(test, 12000), longer = measure(test, 48000);
    bool flat = is_flat(brief, longer);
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

static IsoStats measure_sql(const char *query, const char *last)
{
    char script[1024];
    IsoError error;
    snprintf(script, sizeof script,
             "CREATE TABLE e (i BIGINT, k AS i / 3, v AS i %% 7, t AS TO_TIMESTAMP_LTZ(i * 10, 3), WATERMARK "
             "FOR t AS t) "
             "WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', "
             "'fields.i.end' = '%s'); %s",
             last, query);
    IsoPlan *plan = iso_plan_parse_sql("job.sql", script, strlen(script), NULL, 0, &error);
    IsoOptions options = {.threads = 1, .batch_bytes = 4096, .discard = true, .measure_state = true};
    IsoJob *job = plan ? iso_job_create(plan, &options, &error) : NULL;
    if (!job || !iso_job_run(job, &error))
        fail_msg("%s: %s", query, error.message);
    IsoStats stats = *iso_job_stats(job);
    iso_job_free(job);
    iso_plan_free(plan);
    assert_true(stats.rows_out > 0);
    return stats;
}

static bool stays_flat(const char *query)
{
    return is_flat(measure_sql(query, "8400"), measure_sql(query, "33600"));
}

TEST(the_operators_of_sql_free_their_state)
{
    static const char *const queries[] = {
        "SELECT COUNT(DISTINCT v) FROM CUMULATE(TABLE e, DESCRIPTOR(t), INTERVAL '1' SECOND, INTERVAL '4' "
        "SECOND) GROUP BY window_start, window_end, k",
        "SELECT i, window_end FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(t), INTERVAL '1' SECOND)",
        "SELECT i FROM TUMBLE(TABLE e, DESCRIPTOR(t), INTERVAL '1' SECOND) QUALIFY ROW_NUMBER() OVER "
        "(PARTITION BY window_start, window_end, k ORDER BY v) <= 2",
        "WITH w AS (SELECT * FROM TUMBLE(TABLE e, DESCRIPTOR(t), INTERVAL '1' SECOND)) SELECT a.i, b.i FROM "
        "w a FULL JOIN w b USING (window_start, window_end, k)",
        "WITH w AS (SELECT * FROM TUMBLE(TABLE e, DESCRIPTOR(t), INTERVAL '1' SECOND)) SELECT i FROM w a "
        "WHERE NOT EXISTS (SELECT 1 FROM w b WHERE b.k = a.i AND b.window_start = a.window_start AND "
        "b.window_end = a.window_end)",
        "SELECT a.i, b.i FROM e a LEFT JOIN e b ON a.k = b.k AND b.t BETWEEN a.t AND a.t + INTERVAL '1' "
        "SECOND",
        "SELECT SUM(v) OVER (PARTITION BY k ORDER BY t RANGE INTERVAL '1' SECOND PRECEDING) FROM e",
        "SELECT MAX(i) OVER (PARTITION BY v ORDER BY t ROWS 5 PRECEDING), LAG(i) OVER (PARTITION BY v ORDER "
        "BY t) FROM e",
        "SELECT i FROM e ORDER BY t",
        "SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY k ORDER BY t MEASURES A.i AS i PATTERN (A+? B) WITHIN "
        "INTERVAL '1' SECOND DEFINE B AS v = 0)",
        "WITH l AS (SELECT v, i, t FROM e QUALIFY ROW_NUMBER() OVER (PARTITION BY v ORDER BY t DESC) = 1) "
        "SELECT l.i FROM e JOIN l FOR SYSTEM_TIME AS OF e.t ON e.v = l.v",
        "WITH l (v) AS (VALUES 1, 2) SELECT e.i FROM (SELECT *, PROCTIME() AS p FROM e) e JOIN l FOR "
        "SYSTEM_TIME AS OF e.p ON e.v = l.v",
    };
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (!stays_flat(queries[i]))
            fail_msg("its state grows: %s", queries[i]);
    assert_false(stays_flat("SELECT a.i FROM e a JOIN e b ON a.k = b.k"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(state_grows_only_where_nothing_can_free_it),
                                       cmocka_unit_test(the_operators_of_sql_free_their_state)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
