/* Reads a text file line by line. */
#include "harness/core/lines.h"

#include "harness/core/files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define GZIP_DAMAGED EBADMSG

static ssize_t read_through_zlib(void *file, char *bytes, size_t size)
{
    int length = gzread(file, bytes, size < INT_MAX ? size : INT_MAX), status = Z_OK;
    if (length <= 0)
        gzerror(file, &status);
    if (status != Z_OK && status != Z_ERRNO)
        errno = GZIP_DAMAGED;
    return status == Z_OK ? length : -1;
}

static int close_zlib(void *file)
{
    return gzclose(file);
}

/* zlib hands over any other file as it is. */
bool assay_lines_open(Lines *lines, const char *path, Error *error)
{
    gzFile file = gzopen(path, "re");
    *lines = (Lines){.path = path};
    if (file)
        lines->file =
            fopencookie(file, "r", (cookie_io_functions_t){.read = read_through_zlib, .close = close_zlib});
    lines->failure = lines->file ? 0 : errno;
    lines->compressed = file && !gzdirect(file);
    return assay_lines_check(lines, error);
}

static bool is_blank(char c)
{
    return c == '\n' || c == '\r' || c == ' ' || c == '\t';
}

bool assay_lines_next(Lines *lines)
{
    for (ssize_t end; (end = getline(&lines->buffer, &lines->capacity, lines->file)) >= 0;) {
        /* What was read before a failure is not a whole line. */
        if (ferror(lines->file))
            break;
        ssize_t start = ++lines->number == 1 ? (ssize_t)assay_text_mark_length(lines->buffer) : 0;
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

size_t assay_lines_read(Lines *lines, char *bytes, size_t size)
{
    size_t length = fread(bytes, 1, size, lines->file);
    lines->failure = ferror(lines->file) ? errno : 0;
    return lines->failure ? 0 : length;
}

bool assay_lines_check(const Lines *lines, Error *error)
{
    const char *cause =
        lines->failure == GZIP_DAMAGED ? "its gzip data is damaged or cut short" : strerror(lines->failure);
    return !lines->failure || assay_fail(error, "cannot read %s: %s", lines->path, cause);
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
