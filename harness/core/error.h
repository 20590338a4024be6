/* Errors as values with a code and a text, and the exit statuses that they become. */
#pragma once

#include <stdbool.h>

typedef enum {
    EXIT_OK = 0,
    EXIT_WRONG = 1, /* a wrong answer or a regression */
    EXIT_USAGE = 2, /* bad usage, bad input or a missing dependency */
} ExitStatus;

/* Callers decide by the code. The text is for people. */
typedef enum {
    ERROR_OTHER,
    ERROR_EXITED, /* a child ended with a status of its own choosing */
    ERROR_KILLED, /* a signal ended it */
    ERROR_TIMEOUT,
    ERROR_NO_SPACE,  /* on a disk */
    ERROR_NO_SERVER, /* one that the run needs cannot be reached */
    ERROR_DECLINED,  /* a system cannot do this work, and is not wrong for that */
    ERROR_BAD_QUERY, /* the query is at fault, on every system */
} ErrorCode;

typedef struct {
    ErrorCode code;
    char text[4096];
} Error;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* The code is ERROR_NO_SPACE if %m spells a full disk, and otherwise ERROR_OTHER. */
void assay_error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
/* Keeps the code. */
void assay_error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* A function rather than a literal, so that the macros below also serve as statements. */
static inline bool assay_failed(void)
{
    return false;
}

/* `return assay_fail(error, "cannot open %s: %m", path);` sets the error and gives false. */
#define assay_fail(...) (assay_error_set(__VA_ARGS__), assay_failed())
#define assay_fail_as(CODE, error, ...)                                                                      \
    (assay_error_set(error, __VA_ARGS__), (error)->code = (CODE), assay_failed())
/* Puts "context: " before the text that a callee set, and gives false. */
#define assay_fail_within(...) (assay_error_prefix(__VA_ARGS__), assay_failed())
