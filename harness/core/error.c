/* Errors as values with text. */
#include "harness/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void assay_error_set(Error *error, const char *format, ...)
{
    Error fresh; /* The arguments may point into `error`. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    memcpy(error->text, fresh.text, strlen(fresh.text) + 1);
}

void assay_error_prefix(Error *error, const char *format, ...)
{
    char context[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    assay_error_set(error, "%s: %s", context, error->text);
}
