/* Errors as values with a code and a text. */
#include "harness/core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void assay_error_set(Error *error, const char *format, ...)
{
    bool is_full = (errno == ENOSPC || errno == EDQUOT) && strstr(format, "%m");
    Error fresh; /* The arguments may point into `error`. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    memcpy(error->text, fresh.text, strlen(fresh.text) + 1);
    error->code = is_full ? ERROR_NO_SPACE : ERROR_OTHER;
}

void assay_error_prefix(Error *error, const char *format, ...)
{
    char context[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    ErrorCode code = error->code;
    assay_error_set(error, "%s: %s", context, error->text);
    error->code = code;
}
