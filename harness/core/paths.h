/* Where a path leads. */
#pragma once

#include <stdbool.h>

/* Absolute, with every link followed, also where its end does not exist yet. The caller frees it. */
char *assay_path_resolve(const char *path);

/* The way from the folder of the file `from` to `path`. The caller frees it. */
char *assay_path_relative(const char *from, const char *path);

/* The reverse: where `path` leads from the folder of `from`. The caller frees it. */
char *assay_path_beside(const char *from, const char *path);

/* A new hidden name in the same folder. The caller frees it. */
char *assay_path_hidden(const char *path);

/* The descriptor that the path names, or -1. The shell may have pointed it at an ordinary file. */
int assay_path_descriptor(const char *path);

/* Whether both lead to one file or folder that exists. Either may be NULL. */
bool assay_file_is_same(const char *path, const char *other);

/* A device, a pipe, or a descriptor such as /dev/stdout: what is written there cannot be replaced. */
bool assay_file_is_stream(const char *path);
