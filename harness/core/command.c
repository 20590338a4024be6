/* Takes a command from its arguments to its exit status. */
#include "harness/core/command.h"

#include "harness/core/claims.h"
#include "harness/core/config.h"
#include "harness/core/files.h"

#include "harness/core/progress.h"

#include <errno.h>
#include <string.h>

static bool claim_output(const Option *option, const char *path, Error *error)
{
    OWNED char *flag = assay_format("--%s", option->name);
    return (assay_file_check_writable(path, error) || assay_fail_within(error, "%s", flag)) &&
           assay_claim_output(path, flag, UNFINISHED_KEEP, error);
}

static bool claim_outputs(const Command *command, const void *settings, Error *error)
{
    bool ok = assay_claim_output("/dev/stdout", "standard output", UNFINISHED_DISCARD, error);
    for (size_t i = 0; i < COUNT_OF(command->options) && command->options[i]; i++) {
        for (const Option *option = command->options[i]; ok && option->name; option++) {
            const char *path =
                option->output ? *(const char *const *)((const char *)settings + option->offset) : NULL;
            ok = !path || claim_output(option, path, error);
        }
    }
    return ok;
}

static bool read_options(OptionParser *parser, int argc, char **argv, Error *error)
{
    if (!common_options_parse(parser, argc, argv))
        return assay_fail(error, "%s", parser->error);
    if (parser->help || !common_options_given(parser, "config"))
        return true;
    const Option *config = common_options_find(parser, "config");
    return assay_config_apply(parser, *(const char **)((char *)parser->groups[0].values + config->offset),
                              error);
}

ExitStatus assay_command_run(const Command *command, int argc, char **argv)
{
    static const Option none[] = {{0}};
    OWNED void *settings = assay_alloc(command->settings_size, 1);
    OWNED char *usage =
        assay_format("assay %s%s%s%s", command->name, command->operands ? " " : "",
                     command->operands ? command->operands : "", command->options[0] ? " [OPTION]..." : "");
    OptionParser parser = {
        .usage = usage,
        .summary = command->description ? command->description : command->summary,
        .groups = {{.options = none}},
        .min_operands = command->min_operands,
        .max_operands = command->max_operands,
    };
    for (size_t i = 0; i < COUNT_OF(command->options) && command->options[i]; i++)
        parser.groups[i] = (OptionGroup){.options = command->options[i], .values = settings};

    Error error = {0};
    ExitStatus status = EXIT_OK;
    if (!read_options(&parser, argc, argv, &error))
        status = EXIT_USAGE;
    else if (parser.help)
        common_options_help(&parser, stdout);
    else
        status =
            claim_outputs(command, settings, &error) ? command->run(settings, &parser, &error) : EXIT_USAGE;
    assay_progress_clear();
    if (status != EXIT_OK && error.text[0])
        assay_say("%s", error.text);
    common_options_free(&parser);
    return status;
}

ExitStatus assay_command_conclude(ExitStatus status)
{
    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        assay_say("cannot write to standard output%s%s", errno ? ": " : "", errno ? strerror(errno) : "");
        status = status == EXIT_OK ? EXIT_USAGE : status;
    }
    Error error;
    if (assay_claims_settle(status != EXIT_USAGE, &error))
        return status;
    assay_say("%s", error.text);
    return EXIT_USAGE;
}
