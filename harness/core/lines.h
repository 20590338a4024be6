/* Reads a text file line by line, passing over a byte-order mark and blank lines. It may be gzipped. */
#pragma once

#include "harness/core/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct LineSupply LineSupply;

typedef struct {
    const char *path;
    const char *text; /* the current line, without the white space at its end */
    size_t length;
    int64_t number;
    bool compressed;

    /* Private. */
    LineSupply *supply;
    FILE *file;
    char *buffer;
    size_t capacity;
    int failure;
} Lines;

/* `path` must outlive the reader. Close it even after a failure. */
bool assay_lines_open(Lines *lines, const char *path, Error *error);

/* False at the end of the file, and on an error, which assay_lines_check then reports. A line of over 64 MiB
 * is one. */
bool assay_lines_next(Lines *lines);
bool assay_lines_check(const Lines *lines, Error *error);

/* In place of lines: up to `size` bytes as they are, but for gzip. 0 at the end, and on an error. */
size_t assay_lines_read(Lines *lines, char *bytes, size_t size);

/* Puts "path:line: " before the error's text, and gives false. */
bool assay_lines_blame(const Lines *lines, Error *error);

void assay_lines_close(Lines *lines); /* does nothing to a zeroed one */
#define OWNED_LINES __attribute__((cleanup(assay_lines_close))) Lines
