/* Child processes, atomic files, scratch folders, statistics and figures. */
#include "common/tests/unit.h"
#include "harness/core/files.h"
#include "harness/core/process.h"
#include "harness/core/samples.h"
#include "harness/core/table.h"
#include "harness/core/workdir.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define PATIENCE_MS 60000

static Error error;

TEST(arguments_reach_a_child_as_they_are)
{
    OWNED char *output = NULL;
    ProcessSpec spec = {.argv = (char *[]){"printf", "%s|", "a b", "$HOME;'", NULL}};
    assert_true(assay_process_run(&spec, PATIENCE_MS, &output, &error));
    assert_string_equal(output, "a b|$HOME;'|");
    assert_null(assay_process_start(&(ProcessSpec){.argv = (char *[]){"/no/such", NULL}}, &error));
    assert_string_equal(error.text, "cannot start /no/such: No such file or directory");
}

TEST(a_failed_child_is_blamed_with_its_log)
{
    WorkDir work;
    assert_true(assay_workdir_open(&work, NULL, &error));
    OWNED char *log = assay_format("%s/log", work.path);
    ProcessSpec spec = {.argv = (char *[]){"sh", "-c", "echo \"$WHY\" >&2; exit 3", NULL},
                        .env = (char *[]){"WHY=no luck", NULL},
                        .log_path = log};
    assert_false(assay_process_run(&spec, PATIENCE_MS, NULL, &error));
    assert_string_equal(error.text, "sh exited with status 3:\nno luck");
    assay_workdir_close(&work);
    assert_false(assay_file_exists(log));
}

TEST(a_silent_child_times_out_and_is_stopped)
{
    Process *cat = assay_process_start(
        &(ProcessSpec){(char *[]){"cat", NULL}, .pipe_in = true, .pipe_out = true}, &error);
    assert_true(assay_process_write(cat, "one\ntwo\nunfinished", &error));
    assert_string_equal(assay_process_read_line(cat, PATIENCE_MS, &error), "one");
    assert_string_equal(assay_process_read_line(cat, PATIENCE_MS, &error), "two");
    assert_null(assay_process_read_line(cat, 20, &error));
    assert_non_null(strstr(error.text, "timed out"));
    pid_t pid = cat->pid;
    assay_process_stop(cat);
    assert_int_equal(kill(pid, 0), -1);
}

TEST(a_discarded_file_leaves_the_old_one_alone)
{
    WorkDir work;
    assert_true(assay_workdir_open(&work, NULL, &error));
    OWNED char *path = assay_format("%s/result", work.path);
    assert_true(assay_file_write(path, "old", &error));
    AtomicFile file;
    assert_true(assay_atomic_open(&file, path, &error));
    OWNED char *temporary = assay_copy(file.temporary);
    fputs("new", file.stream);
    assay_atomic_discard(&file);
    OWNED char *text = assay_file_read(path, &error);
    assert_string_equal(text, "old");
    assert_false(assay_file_exists(temporary));
    assert_false(assay_file_write("/dev/full", "text", &error));
    assay_workdir_close(&work);
}

TEST(statistics_of_samples)
{
    Samples samples = {0};
    assert_true(isnan(assay_samples_median(&samples)));
    for (const double *value = (double[]){8, 1, 4, 2, 0}; *value; value++)
        assay_samples_add(&samples, *value);
    assert_true(assay_samples_median(&samples) == 3 && assay_samples_quantile(&samples, 1) == 8);
    assert_float_equal(assay_samples_spread(&samples), 3.5 / 3, 1e-6);
    assert_float_equal(assay_samples_geometric_mean(&samples), sqrt(8), 1e-6);
    assay_samples_free(&samples);
}

TEST(figures_read_well)
{
    assert_string_equal(assay_figure_count(1234567.4).text, "1,234,567");
    assert_string_equal(assay_figure_number(99.96).text, "100");
    assert_string_equal(assay_figure_ratio(5).text, "5.00x");
    assert_string_equal(assay_figure_bytes(1536).text, "1.50 KiB");
    assert_string_equal(assay_figure_bytes(NAN).text, "-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_reach_a_child_as_they_are),
        cmocka_unit_test(a_failed_child_is_blamed_with_its_log),
        cmocka_unit_test(a_silent_child_times_out_and_is_stopped),
        cmocka_unit_test(a_discarded_file_leaves_the_old_one_alone),
        cmocka_unit_test(statistics_of_samples),
        cmocka_unit_test(figures_read_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
