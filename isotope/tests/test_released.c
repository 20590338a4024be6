/* Resumes the checkpoints that the first release wrote. They must never be made again.
 *
 * Beside each NAME.checkpoint, NAME.json has the `plan`, and for each sink the lines `written` before the
 * stop and the `table` that the release went on to reach, with its `rows_in`, `late_rows` and `digest`. The
 * operators' state starts at the byte `state_at`. The release's clock stood in November 2023.
 * Interval joins read inputs with no late row after the stop: the release dropped those, and today they are
 * kept. */
#include <ftw.h>
#include <glob.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/tests/unit.h"
#include "isotope.h"

#define COMPACT (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)
#define RETRACTION "{\"_retract\":true,"
#define FIXTURE_COUNT 225

typedef struct {
    struct {
        uint64_t magic, format, length, checksum;
    } header;
    char body[32768];
} Checkpoint;

typedef struct {
    json_object *json;
    Checkpoint checkpoint;
    char problem[2400];
} Fixture;

static json_object *field(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static const char *line_at(json_object *rows, size_t i)
{
    return json_object_to_json_string_ext(json_object_array_get_idx(rows, i), COMPACT);
}

static void load(Fixture *fixture, const char *path)
{
    char other[4096];
    snprintf(other, sizeof other, "%.*s.checkpoint", (int)(strlen(path) - strlen(".json")), path);
    FILE *file = fopen(other, "rb");
    assert_non_null(file);
    size_t size = fread(&fixture->checkpoint, 1, sizeof fixture->checkpoint, file);
    fclose(file);
    assert_int_equal(size, sizeof fixture->checkpoint.header + fixture->checkpoint.header.length);
    assert_int_equal(fixture->checkpoint.header.format, 1);
    fixture->json = json_object_from_file(path);
    assert_non_null(fixture->json);
}

/* Leaves the working folder as the release left it. */
static void lay_out(const Fixture *fixture)
{
    const Checkpoint *checkpoint = &fixture->checkpoint;
    FILE *file = fopen("state/checkpoint", "wb");
    assert_non_null(file);
    fwrite(checkpoint, 1, sizeof checkpoint->header + checkpoint->header.length, file);
    assert_int_equal(fclose(file), 0);
    for (struct lh_entry *sink = json_object_get_object(field(fixture->json, "sinks"))->head; sink;
         sink = sink->next) {
        json_object *written = field(lh_entry_v(sink), "written");
        file = fopen(lh_entry_k(sink), "w");
        assert_non_null(file);
        for (size_t i = 0; i < json_object_array_length(written); i++)
            fprintf(file, "%s\n", line_at(written, i));
        assert_int_equal(fclose(file), 0);
    }
}

static int count_row(json_object *counts, const char *row, int change)
{
    int count = json_object_get_int(field(counts, row)) + change;
    json_object_object_add(counts, row, json_object_new_int(count));
    return count;
}

/* Rows are compared as text, so their spelling counts too. */
static void compare_sink(Fixture *fixture, const char *path, json_object *table)
{
    json_object *counts = json_object_new_object();
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        bool retracts = strncmp(line, RETRACTION, strlen(RETRACTION)) == 0;
        char *row = retracts ? line + strlen(RETRACTION) - 1 : line;
        *row = '{';
        if (count_row(counts, row, retracts ? -1 : 1) < 0)
            snprintf(fixture->problem, sizeof fixture->problem, "%s retracts %s, which it lacks", path, row);
    }
    free(line);
    fclose(file);
    for (size_t i = 0; i < json_object_array_length(table); i++)
        count_row(counts, line_at(table, i), -1);
    for (struct lh_entry *row = json_object_get_object(counts)->head; row; row = row->next) {
        int surplus = json_object_get_int(lh_entry_v(row));
        if (surplus)
            snprintf(fixture->problem, sizeof fixture->problem, "%s has %+d of %s", path, surplus,
                     (const char *)lh_entry_k(row));
    }
    json_object_put(counts);
}

static void compare_stats(Fixture *fixture, const IsoStats *stats)
{
    if (!stats->restored || stats->rows_in != json_object_get_uint64(field(fixture->json, "rows_in")) ||
        stats->late_rows != json_object_get_uint64(field(fixture->json, "late_rows")) ||
        stats->digest != strtoull(json_object_get_string(field(fixture->json, "digest")), NULL, 16))
        snprintf(fixture->problem, sizeof fixture->problem,
                 "restored %d, rows_in %" PRIu64 ", late_rows %" PRIu64 ", digest %016" PRIx64,
                 stats->restored, stats->rows_in, stats->late_rows, stats->digest);
}

/* Runs on from the working folder's checkpoint. A failure becomes the fixture's problem. */
static IsoStats run(Fixture *fixture, int threads, bool one_round)
{
    /* Small batches, or one thread would take so short an input alone. */
    IsoOptions options = {
        .threads = threads, .batch_bytes = threads > 1 ? 200 : 0, .digest = true, .state_dir = "state"};
    const char *text = json_object_to_json_string_ext(field(fixture->json, "plan"), COMPACT);
    IsoError error;
    IsoStats stats = {0};
    IsoPlan *plan = iso_plan_parse(text, strlen(text), &error);
    IsoJob *job = plan ? iso_job_create(plan, &options, &error) : NULL;
    if (job && one_round)
        iso_job_stop(job);
    if (job && iso_job_run(job, &error))
        stats = *iso_job_stats(job);
    else
        snprintf(fixture->problem, sizeof fixture->problem, "%s", error.message);
    iso_job_free(job);
    iso_plan_free(plan);
    return stats;
}

static void compare_sinks(Fixture *fixture)
{
    for (struct lh_entry *sink = json_object_get_object(field(fixture->json, "sinks"))->head; sink;
         sink = sink->next)
        compare_sink(fixture, lh_entry_k(sink), field(lh_entry_v(sink), "table"));
}

static void finish(Fixture *fixture, int threads)
{
    IsoStats stats = run(fixture, threads, false);
    if (*fixture->problem)
        return;
    compare_stats(fixture, &stats);
    compare_sinks(fixture);
}

/* Names every fixture that fails, not only the first. ONLY=PATTERN picks some. */
static void each_fixture(void (*check)(Fixture *fixture))
{
    const char *only = getenv("ONLY");
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "fixtures/%s.json", only ? only : "*");
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    assert_true(only || files.gl_pathc == FIXTURE_COUNT);
    int failures = 0;
    for (size_t f = 0; f < files.gl_pathc; f++) {
        Fixture fixture = {0};
        load(&fixture, files.gl_pathv[f]);
        check(&fixture);
        if (*fixture.problem) {
            print_error("%s: %s\n", files.gl_pathv[f], fixture.problem);
            failures++;
        }
        json_object_put(fixture.json);
    }
    globfree(&files);
    assert_int_equal(failures, 0);
}

static void resume_on_one_thread(Fixture *fixture)
{
    lay_out(fixture);
    finish(fixture, 1);
}

TEST(each_reaches_the_release_s_table_on_one_thread)
{
    each_fixture(resume_on_one_thread);
}

/* The stop has today's engine write a checkpoint of its own, from state that the release built. */
static void resume_twice(Fixture *fixture)
{
    lay_out(fixture);
    run(fixture, 3, true);
    if (!*fixture->problem)
        finish(fixture, 2);
}

TEST(each_reaches_it_on_several_threads_and_through_a_new_checkpoint)
{
    each_fixture(resume_twice);
}

static void resume_without_state(Fixture *fixture)
{
    if (!field(fixture->json, "state_at"))
        return;
    Checkpoint *checkpoint = &fixture->checkpoint;
    checkpoint->header.length =
        json_object_get_uint64(field(fixture->json, "state_at")) - sizeof checkpoint->header;
    checkpoint->header.checksum = XXH3_64bits(checkpoint->body, checkpoint->header.length);
    lay_out(fixture);
    run(fixture, 1, false);
    if (*fixture->problem)
        return;
    compare_sinks(fixture);
    snprintf(fixture->problem, sizeof fixture->problem, "%s",
             *fixture->problem ? "" : "its table does not depend on its state");
}

TEST(none_reaches_it_once_its_state_is_cut_off)
{
    each_fixture(resume_without_state);
}

static char folder[256];

/* The plans' paths are part of the checkpoints, and relative. */
static int enter_folder(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/isotope-test-XXXXXX", temporary ? temporary : "/tmp");
    return !mkdtemp(folder) || chdir(folder) || mkdir("state", 0700) || symlink(FIXTURES, "fixtures") ||
           symlink("fixtures/in", "in") || symlink("fixtures/punctual", "punctual");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reaches_the_release_s_table_on_one_thread),
        cmocka_unit_test(each_reaches_it_on_several_threads_and_through_a_new_checkpoint),
        cmocka_unit_test(none_reaches_it_once_its_state_is_cut_off)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
