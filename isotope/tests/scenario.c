/* Runs the pipelines in tests/cases through the public API. */
#include "scenario.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/tests/unit.h"
#include "random.h"

#define COMPACT (JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)

void scenario_each(void (*visit)(json_object *test))
{
    glob_t files;
    assert_int_equal(glob(CASES_FOLDER "/*.json", 0, NULL, &files), 0);
    for (size_t f = 0; f < files.gl_pathc; f++) {
        json_object *tests = json_object_from_file(files.gl_pathv[f]);
        if (!tests)
            fail_msg("%s: %s", files.gl_pathv[f], json_util_get_last_err());
        for (size_t i = 0; i < json_object_array_length(tests); i++)
            visit(json_object_array_get_idx(tests, i));
        json_object_put(tests);
    }
    globfree(&files);
}

static void print_source(FILE *plan, const char *folder, const char *name)
{
    fprintf(plan,
            "{\"kind\":\"FileSource\",\"path\":\"%s/%s\",\"schema\":[{\"name\":\"k\",\"type\":\"STRING\"},"
            "{\"name\":\"v\",\"type\":\"INT\"},{\"name\":\"t\",\"type\":\"BIGINT\"}],"
            "\"watermark\":{\"column\":\"t\",\"expression\":\"t - 2000\"}},",
            folder, name);
}

void scenario_open(Scenario *scenario, json_object *nodes)
{
    const char *temporary = getenv("TMPDIR");
    *scenario = (Scenario){0};
    snprintf(scenario->folder, sizeof scenario->folder, "%s/isotope-test-XXXXXX",
             temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(scenario->folder));
    snprintf(scenario->state_dir, sizeof scenario->state_dir, "%s/state", scenario->folder);
    snprintf(scenario->output, sizeof scenario->output, "%s/out", scenario->folder);

    char *text;
    size_t length, count = json_object_array_length(nodes);
    FILE *plan = open_memstream(&text, &length);
    fputs("{\"format\":1,\"nodes\":[", plan);
    print_source(plan, scenario->folder, "a");
    print_source(plan, scenario->folder, "b");
    for (size_t i = 0; i < count; i++) {
        json_object *node = json_object_array_get_idx(nodes, i);
        if (json_object_object_get(node, "inputs"))
            fputs("{", plan);
        else
            fprintf(plan, "{\"inputs\":[%zu],", i ? i + 1 : 0);
        fprintf(plan, "%s,", json_object_to_json_string_ext(node, COMPACT) + 1);
    }
    fprintf(plan, "{\"kind\":\"FileSink\",\"inputs\":[%zu],\"path\":\"%s\"}]}", count ? count + 1 : 0,
            scenario->output);
    fclose(plan);
    scenario->plan = iso_plan_parse(text, length, &scenario->error);
    free(text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

void scenario_close(Scenario *scenario)
{
    iso_plan_free(scenario->plan);
    assert_int_equal(nftw(scenario->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

FILE *scenario_create_input(const Scenario *scenario, const char *name)
{
    char path[400];
    snprintf(path, sizeof path, "%s/%s", scenario->folder, name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

void scenario_write_input(const Scenario *scenario, const char *name, json_object *rows)
{
    FILE *file = scenario_create_input(scenario, name);
    for (size_t i = 0; rows && i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        if (json_object_is_type(row, json_type_string)) {
            fprintf(file, "%s\n", json_object_get_string(row));
            continue;
        }
        for (int field = 0; field < 3; field++)
            fprintf(file, "%c\"%c\":%s", field ? ',' : '{', "kvt"[field],
                    json_object_to_json_string_ext(json_object_array_get_idx(row, field), COMPACT));
        fputs("}\n", file);
    }
    fclose(file);
}

void scenario_write_random_input(const Scenario *scenario, const char *name, uint64_t seed)
{
    static const char *const keys[] = {"x", "y", "z", "", "a key of more than sixteen bytes", "\xc3\xa9\\\"",
                                       NULL};
    json_object *rows = json_object_new_array();
    for (int64_t i = 0, now = -5000; i < 300; i++) {
        json_object *row = json_object_new_array();
        const char *key = keys[random_below(&seed, sizeof keys / sizeof *keys)];
        now += 100 * (random_below(&seed, 30) ? random_below(&seed, 5) : random_below(&seed, 90));
        json_object_array_add(row, key ? json_object_new_string(key) : NULL);
        json_object_array_add(
            row, random_below(&seed, 12) ? json_object_new_int((int)random_below(&seed, 12) - 2) : NULL);
        json_object_array_add(
            row, json_object_new_int64(now - 100 * random_below(&seed, random_below(&seed, 8) ? 20 : 120)));
        json_object_array_add(rows, row);
    }
    scenario_write_input(scenario, name, rows);
    json_object_put(rows);
}

bool scenario_run(Scenario *scenario, IsoOptions options, bool one_round)
{
    IsoJob *job = iso_job_create(scenario->plan, &options, &scenario->error);
    assert_non_null(job);
    if (one_round)
        iso_job_stop(job);
    bool succeeded = iso_job_run(job, &scenario->error);
    scenario->stats = *iso_job_stats(job);
    iso_job_free(job);
    return succeeded;
}

/* `counts` maps a row's text to how often it stands. */
static void count_row(json_object *counts, json_object *row, int change)
{
    const char *text = json_object_to_json_string_ext(row, COMPACT);
    int count = json_object_get_int(json_object_object_get(counts, text)) + change;
    if (count < 0)
        fail_msg("%s was retracted before it was emitted", text);
    json_object_object_add(counts, text, json_object_new_int(count));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(json_object_get_string(*(json_object *const *)a),
                  json_object_get_string(*(json_object *const *)b));
}

static char *print_counts(json_object *counts)
{
    json_object *lines = json_object_new_array();
    for (struct lh_entry *entry = json_object_get_object(counts)->head; entry; entry = entry->next)
        for (int i = 0; i < json_object_get_int(lh_entry_v(entry)); i++)
            json_object_array_add(lines, json_object_new_string(lh_entry_k(entry)));
    json_object_array_sort(lines, by_text);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (size_t i = 0; i < json_object_array_length(lines); i++)
        fprintf(out, "%s\n", json_object_get_string(json_object_array_get_idx(lines, i)));
    fclose(out);
    json_object_put(lines);
    json_object_put(counts);
    return text;
}

char *scenario_table(json_object *rows)
{
    json_object *counts = json_object_new_object();
    for (size_t i = 0; i < json_object_array_length(rows); i++)
        count_row(counts, json_object_array_get_idx(rows, i), 1);
    return print_counts(counts);
}

/* Timestamps in the first minute of 1970 shrink to their seconds: "1970-01-01 00:00:02.5" is "02.5". */
static json_object *shorten(json_object *value)
{
    static const char minute[] = "1970-01-01 00:00:";
    if (json_object_is_type(value, json_type_string) &&
        strncmp(json_object_get_string(value), minute, strlen(minute)) == 0)
        return json_object_new_string(json_object_get_string(value) + strlen(minute));
    return json_object_get(value);
}

char *scenario_output(const Scenario *scenario)
{
    FILE *file = fopen(scenario->output, "r");
    assert_non_null(file);
    json_object *counts = json_object_new_object();
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        json_object *object = json_tokener_parse(line), *row = json_object_new_array();
        assert_non_null(object);
        int change = 1;
        for (struct lh_entry *entry = json_object_get_object(object)->head; entry; entry = entry->next) {
            if (strcmp(lh_entry_k(entry), "_retract") == 0)
                change = -1;
            else
                json_object_array_add(row, shorten(lh_entry_v(entry)));
        }
        count_row(counts, row, change);
        json_object_put(row);
        json_object_put(object);
    }
    free(line);
    fclose(file);
    return print_counts(counts);
}
