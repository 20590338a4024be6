/* `assay diff`: compares two result files. */
#include "harness/commands/commands.h"
#include "harness/compare/jsonl.h"
#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/core/workdir.h"

typedef struct {
    double tolerance;
    const char *work_dir;
} DiffSettings;

static const Option options[] = {
    {OPTION("tolerance", NUMBER, DiffSettings, tolerance), "ERROR",
     "The relative error allowed in numbers with a fraction or an exponent; 0 compares them exactly",
     .preset = DEFAULT_TOLERANCE},
    {OPTION("work-dir", TEXT, DiffSettings, work_dir), "DIR",
     "Where results that do not fit in memory go (default: TMPDIR)"},
    {0},
};

static ExitStatus judge(Answer *expected, Answer *actual, double tolerance, Error *error)
{
    OWNED char *explanation = NULL;
    assay_progress("comparing");
    if (!assay_answer_compare(expected, actual, &(CompareRules){.tolerance = tolerance}, &explanation, error))
        return EXIT_USAGE;
    assay_progress_clear();
    if (explanation) {
        printf("FAILED: %s\n", explanation);
        return EXIT_WRONG;
    }
    int64_t rows = assay_answer_total(expected);
    if (rows == 0)
        assay_warn("both results are empty, which proves nothing");
    printf("ok: %s %s\n", assay_figure_count((double)rows).text, rows == 1 ? "row matches" : "rows match");
    return EXIT_OK;
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    const DiffSettings *settings = values;
    const char *dir = settings->work_dir ? settings->work_dir : assay_temporary_dir();
    Answer *rows[] = {assay_answer_new(dir, 0), assay_answer_new(dir, 0)};
    bool ok = settings->tolerance < 1 || assay_fail(error, "--tolerance is relative, so it must be below 1");
    for (size_t i = 0; ok && i < COUNT_OF(rows); i++) {
        assay_progress("reading %s", parser->operands.items[i]);
        ok = assay_jsonl_load(rows[i], parser->operands.items[i], &(CompareRules){0}, error);
    }
    ExitStatus status = ok ? judge(rows[0], rows[1], settings->tolerance, error) : EXIT_USAGE;
    assay_answer_free(rows[0]);
    assay_answer_free(rows[1]);
    return status;
}

const Command assay_diff_command = {
    .name = "diff",
    .operands = "EXPECTED ACTUAL",
    .summary = "Compare two JSON Lines result files",
    .description = "Compares two JSON Lines result files as multisets of rows, after folding retractions.\n"
                   "Exits with 0 if they match, and with 1 and the first divergent row if they do not.",
    .min_operands = 2,
    .max_operands = 2,
    .options = {options},
    .settings_size = sizeof(DiffSettings),
    .run = run,
};
