/* Errors as values with text, and the exit statuses that they become. */
#pragma once

#include <stdbool.h>

typedef enum {
    EXIT_OK = 0,
    EXIT_WRONG = 1, /* a wrong answer or a regression */
    EXIT_USAGE = 2, /* bad usage, bad input or a missing dependency */
} ExitStatus;

typedef struct {
    char text[4096];
} Error;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

void assay_error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);
void assay_error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* A function rather than a literal, so that the macros below also serve as statements. */
static inline bool assay_failed(void)
{
    return false;
}

/* `return assay_fail(error, "cannot open %s: %m", path);` sets the text and gives false. */
#define assay_fail(...) (assay_error_set(__VA_ARGS__), assay_failed())

/* Puts "context: " before the text that a callee set, and gives false. */
#define assay_fail_within(...) (assay_error_prefix(__VA_ARGS__), assay_failed())
