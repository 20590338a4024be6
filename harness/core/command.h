/* What a command of `assay` is made of. */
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

/* Parses the arguments after the command's name, runs it, and reports its error. */
ExitStatus assay_command_run(const Command *command, int argc, char **argv);

/* Checks that standard output was written, and puts the outputs in place unless the command failed. */
ExitStatus assay_command_conclude(ExitStatus status);
