/* Digests of the start of a file, by which a restored job knows that it is the one that it read or wrote. */
#pragma once

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* the same functions, on the widest vectors that the CPU has */
#endif

#include "io/files.h"

/* For bytes that come in order. It lives as long as the heap. */
XXH3_state_t *iso_digest_new(void);

/* For a file that threads read in any order, the digest is a sum over its blocks. */
#define DIGEST_BLOCK 4096

/* The sum for bytes that begin at the start of block `first`. The last block may be short. */
uint64_t iso_digest_blocks(Text bytes, int64_t first);

/* The same for a file's bytes from the start of block `first` up to `end`, or to its own end if that comes
 * before. */
uint64_t iso_digest_file_blocks(const char *path, int64_t first, int64_t end);

/* Adds a file's first `length` bytes, or as many as it has. */
void iso_digest_file(XXH3_state_t *digest, const char *path, int64_t length);
