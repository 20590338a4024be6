/* Runs the cases in tests/sql through the public API. sql/README.md has their format.
 *
 *     test_isotope_sql [FILE... [CASE]]
 *
 * A child process runs the cases of a file, so that a crash or a hang fails one case and the rest still run.
 * A case that is named runs in this process, for a debugger. */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "final_table.h"
#include "isotope.h"
#include "sql_cases.h"

#define DATA_FOLDER SQL_FOLDER "/data"
#define PATIENCE_SECONDS 60

typedef struct {
    const char *name;
    IsoOptions options;
    bool resumes;
} Variant;

static const Variant variants[] = {
    {"on 1 thread", {.threads = 1}, false},
    {"on 1 thread, a row at a time", {.threads = 1, .batch_bytes = 1}, false},
    {"on 3 threads", {.threads = 3}, false},
    {"on 3 threads with small batches", {.threads = 3, .batch_bytes = 100}, false},
    {"resumed after every round", {.threads = 2, .batch_bytes = 24}, true},
};

static struct {
    char root[256], inputs[300], out[300], state[300], standard_output[300];
} paths;

/* Shared with the child processes. */
static struct {
    size_t current, run, failed;
} * progress;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool run_job(const IsoPlan *plan, const IsoOptions *options, IsoStats *stats, IsoError *error)
{
    IsoJob *job = iso_job_create(plan, options, error);
    if (!job)
        return false;
    if (options->state_dir)
        iso_job_stop(job);
    bool succeeded = iso_job_run(job, error);
    *stats = *iso_job_stats(job);
    iso_job_free(job);
    return succeeded;
}

static bool run_variant(const IsoPlan *plan, const Variant *variant, IsoStats *stats, IsoError *error)
{
    remove_tree(paths.out);
    remove_tree(paths.state);
    if (ftruncate(STDOUT_FILENO, 0) != 0)
        abort();
    IsoOptions options = variant->options;
    options.state_dir = variant->resumes ? paths.state : NULL;
    for (bool first = true; run_job(plan, &options, stats, error); first = false) {
        if (stats->restored == first) {
            *error = (IsoError){ISO_ERROR_STATE, "the job did not start from its last checkpoint"};
            return false;
        }
        if (!stats->stopped)
            return true;
        /* Batches grow, so that a small input has several rounds and a large one few more. */
        options.threads = 1 + options.threads % 3;
        if (options.batch_bytes < 1 << 20)
            options.batch_bytes += options.batch_bytes / 2;
    }
    return false;
}

/* `error` is NULL if there was none. */
static bool check_error(const Section *expected, const IsoError *error, FILE *report)
{
    if (expected ? error && strstr(error->message, expected->argument) : !error)
        return true;
    if (expected)
        fprintf(report, "  expected an error with: %s\n", expected->argument);
    fprintf(report, "  %s\n", error ? error->message : "there was none");
    return false;
}

static bool check_rows(const Section *rows, bool ordered, FILE *report)
{
    char folder[1024];
    snprintf(folder, sizeof folder, "%s/%s", paths.out, rows->argument);
    FinalTable actual = {0}, expected = {0};
    table_add_path(&actual, *rows->argument ? folder : paths.standard_output);
    table_add_lines(&expected, rows->body);
    bool equal = table_equals(&actual, &expected, ordered, report);
    if (!equal && *rows->argument)
        fprintf(report, "  in the folder %s\n", rows->argument);
    table_free(&actual);
    table_free(&expected);
    return equal;
}

static bool check_results(const SqlCase *test, const IsoStats *stats, uint64_t late_rows, FILE *report)
{
    bool ordered = case_expectation(test, "--- ordered");
    for (size_t i = 0; i < test->expect_count; i++)
        if (strcmp(test->expects[i].kind, "--- rows") == 0 && !check_rows(&test->expects[i], ordered, report))
            return false;
    if (stats->retractions && case_expectation(test, "--- appends")) {
        fputs("  it retracted rows\n", report);
        return false;
    }
    if (stats->late_rows != late_rows)
        fprintf(report, "  %" PRIu64 " rows were late, not %" PRIu64 "\n", stats->late_rows, late_rows);
    return stats->late_rows == late_rows;
}

/* Where a case gives no number of late rows, all variants must still agree on it. */
static bool check_variants(const SqlCase *test, const IsoPlan *plan, FILE *report)
{
    const Section *failure = case_expectation(test, "--- error"), *late = case_expectation(test, "--- late");
    uint64_t late_rows = late ? strtoull(late->argument, NULL, 10) : 0;
    for (size_t v = 0; v < sizeof variants / sizeof *variants; v++) {
        IsoStats stats = {0};
        IsoError error = {0};
        bool ran = run_variant(plan, &variants[v], &stats, &error);
        if (v == 0 && !late)
            late_rows = stats.late_rows;
        if (!check_error(failure, ran ? NULL : &error, report) ||
            (ran && !check_results(test, &stats, late_rows, report))) {
            fprintf(report, "  (%s)\n", variants[v].name);
            return false;
        }
    }
    return true;
}

static bool check_explanation(const SqlCase *test, const IsoPlan *plan, FILE *report)
{
    for (size_t i = 0; i < test->expect_count; i++) {
        const Section *expect = &test->expects[i];
        bool wanted = strcmp(expect->kind, "--- explains") == 0;
        if (!wanted && strcmp(expect->kind, "--- never-explains") != 0)
            continue;
        if (wanted != (strstr(iso_plan_explain(plan), expect->argument) != NULL)) {
            fprintf(report, "  the explanation %s \"%s\":\n%s", wanted ? "lacks" : "has", expect->argument,
                    iso_plan_explain(plan));
            return false;
        }
    }
    return true;
}

static bool check_case(const SqlCase *test, FILE *report)
{
    const Section *refusal = case_expectation(test, "--- refused");
    if (!refusal && !case_expectation(test, "--- error") && !case_expectation(test, "--- rows")) {
        fputs("  it expects no rows and no error\n", report);
        return false;
    }
    const IsoParam params[] = {
        {"dir", paths.inputs}, {"out", paths.out}, {"data", DATA_FOLDER}, {"lookup", "filesystem"}};
    IsoError error = {0};
    IsoPlan *plan = iso_plan_parse_sql("job.sql", test->script, strlen(test->script), params,
                                       sizeof params / sizeof *params, &error);
    bool passed = check_error(refusal, plan ? NULL : &error, report);
    if (plan) {
        passed = passed && check_explanation(test, plan, report) && check_variants(test, plan, report);
        iso_plan_free(plan);
    }
    return passed;
}

static void report_failure(const CaseFile *file, const SqlCase *test, const char *details)
{
    fprintf(stderr, "%s:%d: %s\n%s", file->path, test->line, test->name, details);
    progress->failed++;
}

static void run_case(const CaseFile *file, const SqlCase *test)
{
    char *details;
    size_t length;
    FILE *report = open_memstream(&details, &length);
    progress->run++;
    bool passed = check_case(test, report);
    fclose(report);
    if (!passed)
        report_failure(file, test, details);
    free(details);
}

static void run_in_children(const CaseFile *file)
{
    for (progress->current = 0; progress->current < file->case_count; progress->current++) {
        pid_t child = fork();
        if (child == 0) {
            for (; progress->current < file->case_count; progress->current++) {
                alarm(PATIENCE_SECONDS);
                run_case(file, &file->cases[progress->current]);
            }
            exit(0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            abort();
        if (status == 0)
            return;
        char details[128];
        snprintf(details, sizeof details, "  the process ended: %s\n",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see the report above");
        const SqlCase leak_check = {.name = "after the last case", .line = 1};
        report_failure(file,
                       progress->current < file->case_count ? &file->cases[progress->current] : &leak_check,
                       details);
    }
}

static void run_file(const char *path, const char *only)
{
    CaseFile file;
    remove_tree(paths.inputs);
    mkdir(paths.inputs, 0700);
    if (!case_file_read(&file, path, DATA_FOLDER, paths.inputs))
        progress->failed++;
    else if (!only)
        run_in_children(&file);
    else
        for (size_t i = 0; i < file.case_count; i++)
            if (strcmp(file.cases[i].name, only) == 0)
                run_case(&file, &file.cases[i]);
    case_file_free(&file);
}

/* In memory if it can be, where a checkpoint's fsync costs nothing. */
static bool make_folder(void)
{
    const char *temporary = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : getenv("TMPDIR");
    snprintf(paths.root, sizeof paths.root, "%s/isotope-sql-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(paths.root))
        return false;
    snprintf(paths.inputs, sizeof paths.inputs, "%s/in", paths.root);
    snprintf(paths.out, sizeof paths.out, "%s/out", paths.root);
    snprintf(paths.state, sizeof paths.state, "%s/state", paths.root);
    snprintf(paths.standard_output, sizeof paths.standard_output, "%s/stdout", paths.root);
    int fd = open(paths.standard_output, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return fd >= 0 && dup2(fd, STDOUT_FILENO) >= 0 && close(fd) == 0;
}

int main(int argc, char **argv)
{
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED || !make_folder()) {
        perror(argv[0]);
        return 2;
    }
    setenv("ISOTOPE_FUNCTIONS", FUNCTIONS_FOLDER, true);
    const char *only = argc > 2 && access(argv[argc - 1], F_OK) != 0 ? argv[--argc] : NULL;
    for (int i = 1; i < argc; i++)
        run_file(argv[i], only);
    glob_t every;
    if (argc == 1 && glob(SQL_FOLDER "/*.test", 0, NULL, &every) == 0) {
        for (size_t i = 0; i < every.gl_pathc; i++)
            run_file(every.gl_pathv[i], NULL);
        globfree(&every);
    }
    remove_tree(paths.root);
    fprintf(stderr, "%zu SQL cases: %zu fail\n", progress->run, progress->failed);
    return progress->failed > 0 || progress->run == 0;
}
