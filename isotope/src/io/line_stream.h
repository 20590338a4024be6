/* Whole lines from input that can only be read from its start: a pipe, or anything compressed with gzip. */
#pragma once

#include "base/buffer.h"
#include "value/type.h"

#define LONGEST_LINE ((size_t)64 << 20)

/* No JSON text starts with it. */
#define GZIP_FIRST_BYTE '\x1f'

typedef struct LineStream LineStream;

/* `pipe` is read without waiting, and stays the caller's. With -1, `path` is a regular file. */
LineStream *iso_stream_open(const char *path, int pipe);

/* Appends the whole lines that have come, of about `enough` bytes, and returns how many bytes those are. */
size_t iso_stream_take(LineStream *stream, size_t enough, Buffer *out);

/* Whether every line has been taken. */
bool iso_stream_ended(const LineStream *stream);

/* Drops the start of a file's text. Returns how many more bytes there are: none, some, or -1 if it is
 * shorter. */
int64_t iso_stream_skip(LineStream *stream, int64_t bytes);

/* Appends up to `count` bytes of a file, and returns how many. The file is opened each time, so a folder may
 * hold more files than a process may have open. */
size_t iso_file_read_at(const char *path, int64_t offset, size_t count, Buffer *out);

_Noreturn void iso_raise_long_line(const char *path, int64_t offset);
