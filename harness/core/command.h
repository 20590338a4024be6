/* What a command of `assay` is made of, and the options that both suites share. */
#pragma once

#include "common/options.h"
#include "harness/core/error.h"

/* A row of the table in main.c. main parses the options, so `run` sees only valid ones. */
typedef struct {
    const char *name;        /* one word or two: "diff", "nexmark run" */
    const char *operands;    /* "EXPECTED ACTUAL", or NULL */
    const char *summary;     /* one line */
    const char *description; /* a paragraph for --help, or NULL */
    int min_operands, max_operands;
    /* Tables whose offsets are into one struct of `settings_size` bytes. An option named "config" is read. */
    const Option *options[OPTIONS_MAX_GROUPS - 1];
    size_t settings_size;
    /* main prints `error` if it was set, and exits with the status. */
    ExitStatus (*run)(void *settings, const OptionParser *parser, Error *error);
} Command;

/* Must be the first member of a suite's settings, for `assay_suite_options` to fill. */
typedef struct {
    int64_t runs;
    const char *json, *config, *work_dir;
    int64_t timeout_ms;

    /* The gate. */
    bool create_baseline, check_regression;
    const char *baseline;
    double threshold; /* in per cent */
    int64_t sample_ms;

    bool has_params;     /* --param was given */
    const char *command; /* repeats the run; see harness/core/invocation.h */
} SuiteSettings;

extern const Option assay_suite_options[];

/* Refuses, before anything is measured, an output that would replace the baseline. */
bool assay_suite_check(const SuiteSettings *settings, Error *error);

/* Parses the arguments after the command's name, runs it, and reports its error. */
ExitStatus assay_command_run(const Command *command, int argc, char **argv);

/* Checks that standard output was written, and puts the outputs in place unless the command failed. */
ExitStatus assay_command_conclude(ExitStatus status);
