/* Reads a text file line by line. */
#include "harness/core/lines.h"

#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define GZIP_DAMAGED EBADMSG
#define LINE_TOO_LONG EMSGSIZE

/* Isotope's limit too. */
#define LONGEST_LINE_MIB 64

/* What stdio reads from. */
struct LineSupply {
    gzFile file;
    size_t line_bytes; /* read since the last line feed */
    bool unlimited;    /* the caller takes bytes, not lines */
};

static bool count_line_bytes(LineSupply *supply, const char *bytes, size_t length)
{
    const char *first = memchr(bytes, '\n', length);
    supply->line_bytes += first ? (size_t)(first - bytes) : length;
    if (supply->line_bytes > (size_t)LONGEST_LINE_MIB << 20)
        return false;
    if (first)
        supply->line_bytes = bytes + length - 1 - (const char *)memrchr(bytes, '\n', length);
    return true;
}

/* getline has no limit of its own, so the supply fails before an endless line takes all memory. */
static ssize_t read_through_zlib(void *cookie, char *bytes, size_t size)
{
    LineSupply *supply = cookie;
    int length = gzread(supply->file, bytes, size < INT_MAX ? size : INT_MAX), status = Z_OK;
    if (length > 0 && !supply->unlimited && !count_line_bytes(supply, bytes, length)) {
        errno = LINE_TOO_LONG;
        return -1;
    }
    if (length <= 0)
        gzerror(supply->file, &status);
    if (status != Z_OK && status != Z_ERRNO)
        errno = GZIP_DAMAGED;
    return status == Z_OK ? length : -1;
}

/* zlib hands over any other file as it is. */
bool assay_lines_open(Lines *lines, const char *path, Error *error)
{
    *lines = (Lines){.path = path, .supply = assay_alloc(1, sizeof(LineSupply))};
    if (!assay_claim_input(path, "the input", error))
        return false;
    gzFile file = lines->supply->file = gzopen(path, "re");
    if (file)
        lines->file = fopencookie(lines->supply, "r", (cookie_io_functions_t){.read = read_through_zlib});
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
    lines->supply->unlimited = true;
    size_t length = fread(bytes, 1, size, lines->file);
    lines->failure = ferror(lines->file) ? errno : 0;
    return lines->failure ? 0 : length;
}

bool assay_lines_check(const Lines *lines, Error *error)
{
    if (lines->failure == LINE_TOO_LONG)
        return assay_fail(
            error, "%s:%" PRId64 ": the line is longer than %d MiB; each record needs a line of its own",
            lines->path, lines->number + 1, LONGEST_LINE_MIB);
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
    if (lines->supply && lines->supply->file)
        gzclose(lines->supply->file);
    free(lines->supply);
    free(lines->buffer);
    *lines = (Lines){0};
}
