/* Undoes what archives, Windows and spreadsheets do to a text file. */
#include "harness/spatial/ephemeris/text.h"

#include "harness/core/files.h"
#include "harness/core/lines.h"
#include "harness/core/process.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES (1 << 30)
#define COMPRESS_MAGIC "\x1F\x9D"
#define GZIP_EXIT_MS 60000

static bool starts_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool append(Buffer *bytes, const char *more, size_t length, const char *path, Error *error)
{
    if (bytes->length + length > MAX_BYTES)
        return assay_fail(
            error, "cannot read %s: it holds more than 1 GiB; load it yourself, and use --table", path);
    assay_buffer_append(bytes, more, length);
    return true;
}

/* The archives of the IGS hold their older files as .Z, which gzip reads and zlib does not. */
static bool uncompress(const char *path, Buffer *bytes, Error *error)
{
    char *argv[] = {"gzip", "--decompress", "--stdout", "--", (char *)path, NULL};
    Process *gzip = assay_process_start(&(ProcessSpec){.argv = argv, .pipe_out = true}, error);
    char block[1 << 16];
    bool fits = true;
    assay_buffer_free(bytes);
    for (ssize_t length; gzip && fits && (length = read(gzip->out, block, sizeof block)) > 0;)
        fits = append(bytes, block, length, path, error);
    bool ok = fits && ((gzip && assay_process_finish(gzip, GZIP_EXIT_MS, error)) ||
                       assay_fail_within(error, "cannot unpack %s", path));
    assay_process_stop(gzip);
    return ok;
}

bool assay_text_read(const char *path, Buffer *bytes, Error *error)
{
    OWNED_LINES file = {0};
    if (!assay_lines_open(&file, path, error))
        return false;
    char block[1 << 16];
    for (size_t length; (length = assay_lines_read(&file, block, sizeof block)) > 0;)
        if (!append(bytes, block, length, path, error))
            return false;
    bool packed = starts_with(bytes->bytes, bytes->length, COMPRESS_MAGIC) && !assay_file_is_stream(path);
    return assay_lines_check(&file, error) && (!packed || uncompress(path, bytes, error));
}

/* NULL unless the bytes are valid in that encoding, and hold no NUL. */
static char *convert(const char *encoding, const char *bytes, size_t length)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = 3 * length;
    char *text = assay_alloc(room + 2, 1), *out = text, *in = (char *)bytes;
    bool valid = iconv(converter, &in, &length, &out, &room) != (size_t)-1 && !memchr(text, 0, out - text);
    iconv_close(converter);
    if (valid)
        return text;
    free(text);
    return NULL;
}

/* `text` has room for one more byte. */
static void mend_lines(char *text)
{
    char *out = text;
    const char *in = text + assay_text_mark_length(text);
    for (; *in; in++) {
        if (*in == '\r' && in[1] != '\n')
            *out++ = '\n';
        else if (*in != '\r' && *in != '\x1A') /* DOS's end of file */
            *out++ = *in;
    }
    if (out > text && out[-1] != '\n')
        *out++ = '\n';
    *out = '\0';
}

char *assay_text_decode(const Buffer *buffer, Error *error)
{
    const char *bytes = buffer->length ? buffer->bytes : "";
    size_t length = buffer->length;
    static const struct {
        const char *magic, *complaint;
    } PACKED[] = {
        {COMPRESS_MAGIC, "it is packed by compress; unpack it with gunzip"},
        {"PK\x03\x04", "it is a zip archive or a workbook; unpack it, or save it as CSV"},
        {"<?xml", "it is XML; save an OEM as KVN, and an OMM as KVN, JSON or CSV"},
    };
    for (size_t i = 0; i < COUNT_OF(PACKED); i++) {
        if (starts_with(bytes, length, PACKED[i].magic)) {
            assay_error_set(error, "%s", PACKED[i].complaint);
            return NULL;
        }
    }
    bool wide = starts_with(bytes, length, "\xFF\xFE") || starts_with(bytes, length, "\xFE\xFF");
    char *text = convert(wide ? "UTF-16" : "UTF-8", bytes, length);
    if (!text && !wide)
        text = convert("WINDOWS-1252", bytes, length);
    if (text)
        mend_lines(text);
    else
        assay_error_set(error, "it is not text in UTF-8, UTF-16 or Windows-1252");
    return text;
}

char *assay_text_next_line(char **text, int *line)
{
    while (*text && **text) {
        char *next = strsep(text, "\n");

        ++*line;
        if (next[strspn(next, " \t")])
            return next;
    }
    return *text = NULL;
}

bool assay_text_blame(const char *path, int line, Error *error)
{
    return line ? assay_fail_within(error, "%s:%d", path, line) : assay_fail_within(error, "%s", path);
}

Field assay_text_field(const char *line, size_t column, size_t width)
{
    Field field = {0};
    size_t end = strnlen(line, column - 1 + width), length = 0;
    for (size_t i = column - 1; i < end; i++)
        if (line[i] != ' ' || length > 0)
            field.text[length++] = line[i];
    while (length > 0 && field.text[length - 1] == ' ')
        field.text[--length] = '\0';
    return field;
}
