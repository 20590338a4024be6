/* Each way in which counts in processing-time windows can be wrong is caught. */
#include "common/tests/unit.h"
#include "harness/compare/record.h"
#include "harness/nexmark/measure/clock_check.h"

#include <string.h>

/* A row of the answer, with its window in seconds after FIRST_EVENT_MS. */
typedef struct {
    int key, count, start, end;
} Counted;

/* Judges rows against three events of key 1, in 10 s windows, for a run from 5 s to 15 s. */
static void expect(const char *fault, const Counted *rows)
{
    OWNED_JSON *clock = json_tokener_parse("{'key':'k','count':'n','start':'s','end':'e'}");
    ClockCheck check = {&(Query){.clock = clock}, 10000, assay_rows_new()};
    assay_rows_cell(check.keys, "k", CELL_EXACT, "1", 1);
    assay_rows_end(check.keys, 3, 0);
    RowSet *answer = assay_rows_new();
    OWNED_RECORD record = {0};
    Error error;
    for (; rows->key; rows++) {
        OWNED char *line = assay_format(
            "{\"k\":%d,\"n\":%d,\"s\":\"2026-01-01 00:00:%02d\",\"e\":\"2026-01-01 00:00:%02d\"}", rows->key,
            rows->count, rows->start, rows->end);
        assert_true(assay_record_parse(&record, line, strlen(line), &error));
        assay_record_add_to(&record, answer, 0);
    }
    OWNED char *found =
        assay_clock_check(&check, answer, (double)FIRST_EVENT_MS + 5000, (double)FIRST_EVENT_MS + 15000);
    if (fault ? !found || !strstr(found, fault) : found != NULL)
        fail_msg("expected %s, found %s", fault ? fault : "no fault", found ? found : "none");
    assay_rows_free(answer);
    assay_rows_free(check.keys);
}

TEST(any_split_over_aligned_windows_passes)
{
    expect(NULL, (Counted[]){{1, 3, 0, 10}, {0}});
    expect(NULL, (Counted[]){{1, 1, 0, 10}, {1, 2, 10, 20}, {0}});
}

TEST(faults_are_named)
{
    expect("1 missing", (Counted[]){{0}});
    expect("column n: 3 against 2", (Counted[]){{1, 2, 0, 10}, {0}});
    expect("1 extra", (Counted[]){{1, 3, 0, 10}, {2, 1, 0, 10}, {0}});
    expect("not aligned", (Counted[]){{1, 3, 5, 15}, {0}});
    expect("wrong size", (Counted[]){{1, 3, 0, 20}, {0}});
    expect("outside the time of the run", (Counted[]){{1, 3, 20, 30}, {0}});
    expect("exactly one row", (Counted[]){{1, 1, 0, 10}, {1, 2, 0, 10}, {0}});
    expect("positive", (Counted[]){{1, 4, 0, 10}, {1, -1, 10, 20}, {0}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_split_over_aligned_windows_passes),
                                       cmocka_unit_test(faults_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
