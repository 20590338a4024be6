/* A program's man page and shell completions, from the same tables that parse its options. */
#pragma once

#include "common/options.h"

typedef struct {
    const char *name;     /* one word or two */
    const char *operands; /* or NULL */
    const char *summary;
    const char *description;                   /* or NULL */
    const Option *options[OPTIONS_MAX_GROUPS]; /* ends with NULL */
} ManualCommand;

typedef struct {
    const char *name, *version, *summary;
    const char *exit_status;
    const ManualCommand *commands; /* ends with a zeroed row */
} Manual;

#define COMMON_MANUAL_KINDS "man|bash|zsh|fish"

/* False if `kind` is none of those, or NULL. */
bool common_manual_write(const Manual *manual, const char *kind, FILE *out);
