/* Reads a pipe or a file in order, through zlib if it starts as gzip does. */
#include "io/line_stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#define READ_BYTES 65536
#define GZIP_ONLY (MAX_WBITS + 16)

struct LineStream {
    const char *path;
    int pipe;
    int64_t bytes_read, bytes_taken;
    bool input_ended, compressed, inside_member;
    XXH3_state_t *digest;
    const Format *framing;
    z_stream zlib;
    Buffer packed;
    Buffer text;     /* what has not been taken */
    size_t searched; /* how much of that has no line feed */
};

void iso_raise_long_line(const char *path, int64_t offset)
{
    iso_raise(ISO_ERROR_DATA,
              "%s: a line near byte %lld is longer than 64 MiB; each object needs a line of its own", path,
              (long long)offset);
}

static void release(void *resource)
{
    inflateEnd(&((LineStream *)resource)->zlib);
}

LineStream *iso_stream_open(const char *path, int pipe, XXH3_state_t *digest, const Format *framing)
{
    LineStream *stream = ISO_NEW(LineStream);
    *stream = (LineStream){
        .path = path, .pipe = pipe, .digest = digest, .framing = framing && framing->frame ? framing : NULL};
    iso_heap_defer(release, stream);
    return stream;
}

/* False if nothing has come. */
static bool read_input(LineStream *stream, size_t count, Buffer *out)
{
    ssize_t got = -1;
    if (stream->input_ended)
        return false;
    if (stream->pipe < 0) {
        got = (ssize_t)iso_file_read_at(stream->path, stream->bytes_read, count, out);
    } else if (poll(&(struct pollfd){stream->pipe, POLLIN, 0}, 1, 0) > 0) {
        got = read(stream->pipe, iso_buffer_reserve(out, count), count);
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            iso_raise_errno("cannot read %s", stream->path);
        out->length += MAX(got, 0);
    }
    stream->input_ended = got == 0;
    stream->bytes_read += MAX(got, 0);
    return got > 0;
}

/* A gzip file may be several in a row. */
static bool inflate_more(LineStream *stream, size_t count)
{
    z_stream *zlib = &stream->zlib;
    if (zlib->avail_in == 0) {
        stream->packed.length = 0;
        read_input(stream, READ_BYTES, &stream->packed);
        zlib->next_in = (Bytef *)stream->packed.bytes;
        zlib->avail_in = (uInt)stream->packed.length;
    }
    if (zlib->avail_in == 0 && !stream->inside_member)
        return false;
    zlib->next_out = (Bytef *)iso_buffer_reserve(&stream->text, count);
    zlib->avail_out = (uInt)count;
    int status = inflate(zlib, Z_SYNC_FLUSH);
    stream->text.length += count - zlib->avail_out;
    stream->inside_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(zlib);
    if (status != Z_OK && (status != Z_BUF_ERROR || stream->input_ended))
        iso_raise(ISO_ERROR_DATA, "%s: the gzip data is damaged: %s", stream->path,
                  status == Z_BUF_ERROR ? "it ends too early"
                  : zlib->msg           ? zlib->msg
                                        : zError(status));
    return status == Z_OK;
}

/* Adds up to `count` bytes to the text. False if no more has come. */
static bool fill(LineStream *stream, size_t count)
{
    if (stream->compressed)
        return inflate_more(stream, count);
    bool first = stream->bytes_read == 0;
    if (!read_input(stream, count, &stream->text))
        return false;
    if (first && *stream->text.bytes == GZIP_FIRST_BYTE) {
        stream->compressed = true;
        stream->packed = stream->text;
        stream->text = (Buffer){0};
        stream->zlib =
            (z_stream){.next_in = (Bytef *)stream->packed.bytes, .avail_in = (uInt)stream->packed.length};
        if (inflateInit2(&stream->zlib, GZIP_ONLY) != Z_OK)
            iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    }
    return true;
}

static void drop(LineStream *stream, size_t count)
{
    Buffer *text = &stream->text;
    if (stream->digest)
        XXH3_64bits_update(stream->digest, text->bytes, count);
    text->length -= count;
    if (text->length)
        memmove(text->bytes, text->bytes + count, text->length);
    stream->bytes_taken += (int64_t)count;
    stream->searched -= MIN(stream->searched, count);
}

static bool is_exhausted(const LineStream *stream)
{
    return stream->input_ended && !stream->inside_member;
}

/* How many bytes of the text are whole records, of which `known` were before its latest ones came. */
static size_t measure(LineStream *stream, size_t known)
{
    const Buffer *text = &stream->text;
    size_t fresh = text->length - stream->searched;
    const char *last = fresh ? memrchr(text->bytes + stream->searched, '\n', fresh) : NULL;

    stream->searched = text->length;
    if (is_exhausted(stream))
        return text->length;
    if (last && stream->framing)
        return known +
               stream->framing->frame(stream->framing, (Text){text->bytes + known, text->length - known});
    return last ? (size_t)(last + 1 - text->bytes) : known;
}

size_t iso_stream_take(LineStream *stream, size_t enough, Buffer *out)
{
    Buffer *text = &stream->text;
    size_t whole = 0;
    for (bool more = true; more && (whole == 0 || text->length < enough);) {
        /* A long record is framed again from its start, so the text doubles each time. */
        more = fill(stream, stream->framing ? MAX(enough, text->length - whole) : enough);
        whole = measure(stream, whole);
        if (text->length - whole > RECORD_MAX_BYTES)
            iso_raise_long_line(stream->path, stream->bytes_taken + (int64_t)whole);
    }
    iso_buffer_append(out, text->bytes, whole);
    drop(stream, whole);
    if (iso_stream_ended(stream)) {
        inflateEnd(&stream->zlib);
        iso_free(text->bytes);
        iso_free(stream->packed.bytes);
        *text = stream->packed = (Buffer){0};
    }
    return whole;
}

bool iso_stream_ended(const LineStream *stream)
{
    return is_exhausted(stream) && stream->text.length == 0;
}

int64_t iso_stream_skip(LineStream *stream, int64_t bytes)
{
    while (stream->text.length == 0 && fill(stream, READ_BYTES))
        drop(stream, MIN(stream->text.length, (size_t)(bytes - stream->bytes_taken)));
    return stream->bytes_taken < bytes ? -1 : (int64_t)stream->text.length;
}
