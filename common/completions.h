/* Between manual.c and the writers of each shell's completions. */
#pragma once

#include "common/manual.h"

/* These declare `command` and `option`. */
#define FOR_EACH_COMMAND(manual)                                                                             \
    for (const ManualCommand *command = (manual)->commands; command->name; command++)
#define FOR_EACH_COMMAND_OPTION(command)                                                                     \
    for (const Option *const *table = (command)->options; *table; table++)                                   \
        for (const Option *option = *table; option->name; option++)

void common_complete_bash(const Manual *manual, FILE *out);
void common_complete_zsh(const Manual *manual, FILE *out);
void common_complete_fish(const Manual *manual, FILE *out);
