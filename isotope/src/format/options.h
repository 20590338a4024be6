/* The options of a table's WITH clause. A connector and its formats each read theirs through a table of
 * specs, and whatever nobody has read is an error. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/heap.h"

typedef struct {
    const char *key, *value;
    const char *place; /* for messages */
} TableOption;

typedef ISO_LIST(TableOption) OptionList;

/* Each names the type of its member in the settings. */
typedef enum {
    OPTION_TEXT,     /* const char * */
    OPTION_FLAG,     /* bool */
    OPTION_INTEGER,  /* int64_t */
    OPTION_COUNT,    /* int64_t, not negative */
    OPTION_DURATION, /* int64_t milliseconds; a bare number is those */
    OPTION_SIZE,     /* int64_t bytes, such as 128MB; its units are powers of 1024 */
    OPTION_CHOICE,   /* int: a position in `choices`, in any case */
    OPTION_REFUSED,  /* none: Flink has the option, and `fallback` may say what to do without it */
} OptionKind;

/* A table of specs ends with a NULL key. */
typedef struct {
    const char *key;
    OptionKind kind;
    size_t offset;
    const char *fallback;       /* as a user would write it; without one, the member is left as it is */
    const char *const *choices; /* ends with NULL */
    bool required;
} OptionSpec;

typedef struct {
    OptionList given;
    bool *taken;
    ISO_LIST(const char *) known; /* every key that was asked for */
} Options;

/* Of two options with one key, the later counts. */
Options *iso_options_open(OptionList given);

/* Fills in `settings` from the options whose keys are `prefix` and a spec's. */
void iso_options_read(Options *options, const char *prefix, const OptionSpec *specs, void *settings);

/* One option, or NULL. It counts as read. */
const TableOption *iso_options_take(Options *options, const char *prefix, const char *key);

/* All that start with `prefix` and have not been read, with their whole keys. They count as read. */
OptionList iso_options_take_all(Options *options, const char *prefix);

/* Raises for the first option that has not been read, and suggests the nearest key. `reader` is for the
 * message, such as "the connector 'kafka'". */
void iso_options_finish(const Options *options, const char *reader);

/* Raises "option 'KEY' ..." at the option's own place. */
_Noreturn void iso_option_fail(const TableOption *option, const char *format, ...) ISO_PRINTF(2, 3);
