/* Writes a man page in roff, and chooses between that and the completions. */
#include "common/completions.h"
#include "common/option_values.h"

#include <string.h>

/* One line. The zero-width character keeps a leading dot or quote from being a request. */
static void write_roff(const char *font, const char *text, const char *end, FILE *out)
{
    fprintf(out, "\\&%s", font);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", out);
        else
            fputc(*text == '\n' ? ' ' : *text, out);
    }
    fprintf(out, "%s%s", *font ? "\\fR" : "", end);
}

static void write_option(const Option *option, FILE *out)
{
    char value[128] = "";
    if (option->value_name)
        snprintf(value, sizeof value, "%s", option->value_name);
    else if (option->choices)
        common_option_spell_choices(option, value, sizeof value);
    fputs(".TP\n", out);
    write_roff("\\fB\\-\\-", option->name, " ", out);
    write_roff("\\fI", value, "\n", out);
    write_roff("", option->help, option->preset ? " (default: " : "\n", out);
    if (option->preset)
        write_roff("", option->preset, ")\n", out);
}

/* Options that an earlier command has too are described there alone. */
static void write_options(const Manual *manual, const ManualCommand *of, const Option *options, FILE *out)
{
    FOR_EACH_COMMAND (manual) {
        for (const Option *const *table = command->options; command < of && *table; table++) {
            if (*table != options)
                continue;
            fputs(".PP\nAs for\n", out);
            write_roff("\\fB", command->name, ":\n", out);
            for (const Option *option = options; option->name; option++)
                write_roff("\\%\\-\\-", option->name, option[1].name ? ",\n" : ".\n", out);
            return;
        }
    }
    for (const Option *option = options; option->name; option++)
        write_option(option, out);
}

static void write_man(const Manual *manual, FILE *out)
{
    fprintf(out, ".TH %s 1 \"\" \"%s %s\" \"User Commands\"\n.ad l\n.SH NAME\n%s \\- ", manual->name,
            manual->name, manual->version, manual->name);
    write_roff("", manual->summary, "\n.SH SYNOPSIS\n", out);
    fprintf(out,
            "\\fB%s\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n.br\n\\fB%s\\fR \\-\\-help | \\-\\-version | "
            "\\-\\-generate " COMMON_MANUAL_KINDS "\n.SH COMMANDS\n",
            manual->name, manual->name);
    FOR_EACH_COMMAND (manual) {
        fprintf(out, ".SS %s %s %s\n", manual->name, command->name,
                command->operands ? command->operands : "");
        write_roff("", command->description ? command->description : command->summary, "\n", out);
        for (const Option *const *table = command->options; *table; table++)
            write_options(manual, command, *table, out);
    }
    fputs(".SH EXIT STATUS\n", out);
    write_roff("", manual->exit_status, "\n.SH SEE ALSO\nThe manual is installed in share/doc/assay.\n", out);
}

bool common_manual_write(const Manual *manual, const char *kind, FILE *out)
{
    static const struct {
        const char *kind;
        void (*write)(const Manual *, FILE *);
    } writers[] = {{"man", write_man},
                   {"bash", common_complete_bash},
                   {"zsh", common_complete_zsh},
                   {"fish", common_complete_fish}};
    for (size_t i = 0; kind && i < sizeof writers / sizeof *writers; i++) {
        if (strcmp(writers[i].kind, kind) == 0) {
            writers[i].write(manual, out);
            return true;
        }
    }
    return false;
}
