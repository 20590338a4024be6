/* Follows every way in which the latest rows of a partition may become a match, and emits those that do. */
#pragma once

#include "ops/match_runs.h"
#include "ops/output.h"

#define MATCH_MAX_RUNS 100000

/* What is kept of one partition. Zero is that of one without runs. */
typedef struct {
    RowLog log;
    Run **runs; /* the heap of the partial ones, then that of the complete ones */
    uint32_t partial, complete;
} Search;

typedef struct Matcher Matcher;

/* `columns` is room to unpack stored rows. */
Matcher *iso_matcher_new(Output *output, Pool *pool, const Vector *columns);

/* Takes the partition's next row. No run may have expired by its time. */
void iso_matcher_feed(Matcher *matcher, Search *search, const Row *key, const Row *row, int64_t time);

/* Gives up the runs that WITHIN ends at or before a time. */
void iso_matcher_expire(Matcher *matcher, Search *search, const Row *key, int64_t time);

/* When WITHIN ends the earliest run. There must be one. */
int64_t iso_matcher_deadline(const Matcher *matcher, const Search *search);

void iso_matcher_save(const Matcher *matcher, const Search *search, Buffer *out);
void iso_matcher_load(Matcher *matcher, Search *search, Record *saved);

static inline bool iso_search_is_empty(const Search *search)
{
    return search->partial == 0;
}
