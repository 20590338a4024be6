/* Command-line options from one declarative table, which gives parsing, validation and --help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Each kind names the type of the field that it fills. */
typedef enum {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_COUNT,    /* int64_t, from "100K", "1e6", "1_000" */
    OPTION_NUMBER,   /* double, finite and not negative */
    OPTION_DURATION, /* int64_t, in milliseconds */
    OPTION_CHOICE,   /* int, a position in `choices`, matched in any case */
    OPTION_LIST,     /* TextList, from "a,b"; with `choices`, items take their spelling */
    OPTION_FILES,    /* TextList, from each word up to the next option; a comma is part of a name */
    OPTION_COUNTS,   /* CountList, from "100K,1M" */
    OPTION_PAIRS,    /* PairList, one NAME=VALUE per use; a repeated name replaces its value */
} OptionKind;

typedef struct {
    const char **items;
    int count;
} TextList;

typedef struct {
    int64_t *items;
    int count;
} CountList;

typedef struct {
    const char *name, *value;
} Pair;

typedef struct {
    Pair *items;
    int count;
} PairList;

/* A table of these ends with a zeroed row. */
typedef struct {
    const char *name; /* without the dashes */
    OptionKind kind;
    size_t offset;          /* of the field in the group's `values` */
    const char *value_name; /* "FILE" in "--json FILE"; NULL for flags and choices */
    const char *help;
    const char *preset;         /* the default, as a user would type it; NULL leaves the field alone */
    int64_t min, max;           /* bounds on counts, numbers and durations; a max of 0 is no bound */
    const char *const *choices; /* ends with NULL */
    bool output;                /* the text names a file that the command writes */
} Option;

/* The first three fields of a row: {OPTION("runs", COUNT, Settings, runs), "N", "help", .preset = "3"}. */
#define OPTION(flag, KIND, Type, field) .name = (flag), .kind = OPTION_##KIND, .offset = offsetof(Type, field)

/* At most 64 options, and the zeroed struct that receives them. */
typedef struct {
    const Option *options;
    void *values;
    uint64_t given;
} OptionGroup;

#define OPTIONS_MAX_GROUPS 4

/* The caller fills the fields down to `max_operands`. Parsed values live until common_options_free. */
typedef struct {
    const char *usage;   /* "assay diff EXPECTED ACTUAL [OPTION]..." */
    const char *summary; /* a paragraph for --help */
    OptionGroup groups[OPTIONS_MAX_GROUPS];
    int min_operands, max_operands;

    TextList operands;
    bool help; /* -h or --help was given, and the other arguments were not looked at */
    char error[512];
    struct OptionBlock *blocks;
} OptionParser;

/* `argv` holds the arguments alone, without the command's name. On false, `error` says what is wrong. */
bool common_options_parse(OptionParser *parser, int argc, char *const *argv);

/* Finds an option by name, with '_' read as '-'. On NULL, `error` offers the nearest name. */
const Option *common_options_find(OptionParser *parser, const char *name);

/* Gives an option a value, as if it had been typed: for configuration files. */
bool common_options_set(OptionParser *parser, const Option *option, const char *text);

bool common_options_given(const OptionParser *parser, const char *name);
void common_options_help(const OptionParser *parser, FILE *out);
void common_options_free(OptionParser *parser);

/* The value of `name`, or NULL. */
const char *common_pairs_get(const PairList *pairs, const char *name);
