/* Keeps the records of a chunk that failed: as they were for --bad-lines, or as dead letters. */
#pragma once

#include "runtime/decoding.h"
#include "runtime/feed.h"

/* `earlier` counts the partition's records before the chunk. */
typedef struct {
    const FeedSource *source;
    const Chunk *chunk;
    uint64_t earlier;
} ChunkPlace;

/* Those that gave no row. It raises if the job keeps none. One thread at a time, in the order of the claims.
 */
void iso_reject_undecoded(Feed *feed, ChunkPlace place, Decoded decoded, bool as_letters);

/* Those with a row that failed later. Returns how many letters it wrote. */
size_t iso_reject_failed(const Feed *feed, ChunkPlace place, RowFailures *failures);

/* For a message; the caller may free it. */
const char *iso_place_name(ChunkPlace place, RowOrigin origin);
