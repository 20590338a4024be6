/* Completions for bash, zsh and fish: commands, their options, and the options' choices or files. */
#include "common/completions.h"

#include <string.h>

static bool takes_path(const Option *option)
{
    return option->value_name && (strstr(option->value_name, "FILE") || strstr(option->value_name, "DIR"));
}

static void write_choices(const Option *option, FILE *out)
{
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        fprintf(out, "%s%s", choice == option->choices ? "" : " ", *choice);
}

/* For the inside of single quotes. The characters in `special` get a backslash. */
static void write_quoted(const char *text, const char *special, FILE *out)
{
    for (; *text; text++)
        fprintf(out, *text == '\'' ? "'\\%c'" : strchr(special, *text) ? "\\%c" : "%c", *text);
}

static int first_word(const ManualCommand *command)
{
    return (int)strcspn(command->name, " ");
}

/* NULL for a command of one word. */
static const char *second_word(const ManualCommand *command)
{
    const char *space = strchr(command->name, ' ');
    return space ? space + 1 : NULL;
}

void common_complete_bash(const Manual *manual, FILE *out)
{
    fprintf(out,
            "_%s() {\n    local current=$2 previous=$3 words=\n"
            "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
            "    case \"${COMP_WORDS[*]:1:COMP_CWORD - 1} \" in\n    ' ') words='--help --version",
            manual->name);
    FOR_EACH_COMMAND (manual)
        fprintf(out, " %.*s", first_word(command), command->name);
    fputs("' ;;\n", out);
    FOR_EACH_COMMAND (manual) {
        if (second_word(command))
            fprintf(out, "    '%.*s ') words+=' %s' ;;&\n", first_word(command), command->name,
                    second_word(command));
        fprintf(out, "    '%s '*)\n        case $previous in\n", command->name);
        FOR_EACH_COMMAND_OPTION (command) {
            if (!option->choices)
                continue;
            fprintf(out, "        --%s) words='", option->name);
            write_choices(option, out);
            fputs("' ;;\n", out);
        }
        fputs("        *) [[ $current != -* ]] || words='--help", out);
        FOR_EACH_COMMAND_OPTION (command)
            fprintf(out, " --%s", option->name);
        fputs("' ;;\n        esac ;;\n", out);
    }
    fprintf(out,
            "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
            "complete -o default -F _%s %s\n",
            manual->name, manual->name);
}

static void write_zsh_arguments(const ManualCommand *command, FILE *out)
{
    int words = second_word(command) ? 2 : 1;
    fprintf(out,
            "'%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n    _arguments '--help[Show the options]'",
            command->name, words, words);
    FOR_EACH_COMMAND_OPTION (command) {
        fprintf(out, " \\\n        '%s--%s%s[",
                option->kind == OPTION_PAIRS || option->kind == OPTION_FILES ? "*" : "", option->name,
                option->kind == OPTION_FLAG ? "" : "=");
        write_quoted(option->help, "[]\\", out);
        fputs(option->kind == OPTION_FLAG ? "]"
              : option->choices           ? "]:value:("
              : takes_path(option)        ? "]:path:_files"
                                          : "]:value: ",
              out);
        write_choices(option, out);
        fputs(option->choices ? ")'" : "'", out);
    }
    fputs(command->operands ? " \\\n        '*:file:_files' ;;\n" : " ;;\n", out);
}

void common_complete_zsh(const Manual *manual, FILE *out)
{
    fprintf(out, "#compdef %s\nlocal -a names\ncase \"${words[2,CURRENT-1]} \" in\n' ')\n    names=(\n",
            manual->name);
    FOR_EACH_COMMAND (manual) {
        fprintf(out, "        '%.*s%s", first_word(command), command->name, second_word(command) ? "" : ":");
        write_quoted(second_word(command) ? "" : command->summary, "", out);
        fputs("'\n", out);
    }
    fputs("    ) ;;\n", out);
    FOR_EACH_COMMAND (manual) {
        if (second_word(command)) {
            fprintf(out, "'%.*s ') names+=('%s:", first_word(command), command->name, second_word(command));
            write_quoted(command->summary, "", out);
            fputs("') ;|\n", out);
        }
        write_zsh_arguments(command, out);
    }
    fputs("esac\nlocal found=$?\n(($#names)) || return found\n_describe command names\n", out);
}

static void begin_fish_line(const Manual *manual, const ManualCommand *command, FILE *out)
{
    fprintf(out, "complete -c %s -n '__fish_seen_subcommand_from %.*s", manual->name, first_word(command),
            command->name);
    if (second_word(command))
        fprintf(out, "; and __fish_seen_subcommand_from %s", second_word(command));
    fputs("'", out);
}

void common_complete_fish(const Manual *manual, FILE *out)
{
    FOR_EACH_COMMAND (manual) {
        fprintf(out, "complete -c %s -f -n __fish_use_subcommand -a %.*s", manual->name, first_word(command),
                command->name);
        if (second_word(command))
            fprintf(out, "\ncomplete -c %s -f -n 'test (commandline -opc)[-1] = %.*s' -a %s", manual->name,
                    first_word(command), command->name, second_word(command));
        fputs(" -d '", out);
        write_quoted(command->summary, "\\", out);
        fputs("'\n", out);
        FOR_EACH_COMMAND_OPTION (command) {
            begin_fish_line(manual, command, out);
            fprintf(out, " -l %s%s", option->name,
                    option->kind == OPTION_FLAG ? ""
                    : takes_path(option)        ? " -r"
                                                : " -x");
            fputs(option->choices ? " -a '" : "", out);
            write_choices(option, out);
            fputs(option->choices ? "' -d '" : " -d '", out);
            write_quoted(option->help, "\\", out);
            fputs("'\n", out);
        }
    }
}
