/* Reads a text file line by line. */
#include "harness/core/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool assay_lines_open(Lines *lines, const char *path, Error *error)
{
    *lines = (Lines){.path = path, .file = fopen(path, "re")};
    lines->failure = lines->file ? 0 : errno;
    return assay_lines_check(lines, error);
}

static bool is_blank(char c)
{
    return c == '\n' || c == '\r' || c == ' ' || c == '\t';
}

bool assay_lines_next(Lines *lines)
{
    for (ssize_t end; (end = getline(&lines->buffer, &lines->capacity, lines->file)) >= 0;) {
        bool marked = ++lines->number == 1 && strncmp(lines->buffer, BYTE_ORDER_MARK, 3) == 0;
        ssize_t start = marked ? 3 : 0;
        while (end > start && is_blank(lines->buffer[end - 1]))
            end--;
        if (end == start)
            continue;
        lines->buffer[end] = '\0';
        lines->text = lines->buffer + start;
        lines->length = end - start;
        return true;
    }
    lines->failure = feof(lines->file) ? 0 : errno;
    return false;
}

bool assay_lines_check(const Lines *lines, Error *error)
{
    return !lines->failure || assay_fail(error, "cannot read %s: %s", lines->path, strerror(lines->failure));
}

bool assay_lines_blame(const Lines *lines, Error *error)
{
    return assay_fail_within(error, "%s:%" PRId64, lines->path, lines->number);
}

void assay_lines_close(Lines *lines)
{
    if (lines->file)
        fclose(lines->file);
    free(lines->buffer);
    *lines = (Lines){0};
}
