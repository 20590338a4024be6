/* The `assay` command: finds the command that the first words name, and runs it. */
#include "common/manual.h"
#include "common/suggest.h"
#include "harness/commands/commands.h"
#include "harness/core/cleanup.h"
#include "harness/core/memory.h"
#include "harness/core/progress.h"
#include "harness/core/signals.h"
#include "harness/nexmark/nexmark.h"
#include "harness/report/report.h"
#include "harness/spatial/spatial.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define EXIT_STATUSES                                                                                        \
    "0 all well, 1 a wrong answer or a regression, 2 bad usage, bad input or a missing dependency."

static const Command *const commands[] = {
    &assay_nexmark_run_command, &assay_nexmark_generate_command, &assay_spatial_command,
    &assay_diff_command,        &assay_report_command,           &assay_up_command,
    &assay_down_command,        &assay_doctor_command,           &assay_clean_command,
};

static void print_usage(FILE *out)
{
    fputs("Usage: assay COMMAND [OPTION]...\n\n"
          "A benchmark harness that proves an answer before it reports a speed.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-18s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`assay COMMAND --help` lists a command's options; `assay --version` gives the version.\n"
          "`assay --generate " COMMON_MANUAL_KINDS "` prints the man page or a shell's completions.\n"
          "Exit status: " EXIT_STATUSES "\n",
          out);
}

static ExitStatus generate(const char *kind)
{
    ManualCommand rows[COUNT_OF(commands) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const Command *command = commands[i];
        rows[i] =
            (ManualCommand){command->name, command->operands, command->summary, command->description, {0}};
        memcpy(rows[i].options, command->options, sizeof command->options);
    }
    Manual manual = {"assay", ASSAY_VERSION,
                     "a benchmark harness that proves an answer before it reports a speed", EXIT_STATUSES,
                     rows};
    if (common_manual_write(&manual, kind, stdout))
        return EXIT_OK;
    assay_say("--generate takes one of " COMMON_MANUAL_KINDS);
    return EXIT_USAGE;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static ExitStatus refuse(const char *first, const char *both)
{
    Suggestion by_both = {.typed = both}, by_first = {.typed = first};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        common_suggest_offer(&by_both, commands[i]->name);
        common_suggest_offer(&by_first, commands[i]->name);
    }
    if (by_first.best || by_both.best) {
        assay_say("unknown command \"%s\"; did you mean \"%s\"?", by_first.best ? first : both,
                  by_first.best ? by_first.best : by_both.best);
    } else {
        assay_say("unknown command \"%s\"", first);
        print_usage(stderr);
    }
    return EXIT_USAGE;
}

static ExitStatus dispatch(int count, char **words)
{
    OWNED char *both = assay_format("%s %s", words[0], count > 1 ? words[1] : "");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        int used = strcmp(commands[i]->name, words[0]) == 0 ? 1
                   : strcmp(commands[i]->name, both) == 0   ? 2
                                                            : 0;
        if (used)
            return assay_command_run(commands[i], count - used, words + used);
    }
    if (asks_for_help(words[0]) || (count > 1 && asks_for_help(words[1]))) {
        print_usage(stdout);
        return EXIT_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("assay " ASSAY_VERSION);
        return EXIT_OK;
    }
    if (strcmp(words[0], "--generate") == 0)
        return generate(words[1]);
    return refuse(words[0], both);
}

/* The first file to be opened would take a closed stream's number, and get what was meant for that. */
static void hold_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    hold_closed_streams();
    assay_signals_watch();
    ExitStatus status = assay_command_conclude(dispatch(argc - 1, argv + 1));
    assay_cleanup_all();
    return status;
}
