/* The two operators for window functions and sorts, and what they share. Each emits the first `width` columns
 * of its input, and then a result for each call. */
#pragma once

#include "ops/expiry.h"
#include "ops/frames.h"
#include "ops/output.h"
#include "ops/sorting.h"

#include "state/timers.h"

typedef struct {
    Operator base;
    int width;
    FramePlan frames;
    SortKeys order;
    bool ties_by_value; /* or else by arrival */
    SortKeys ties;
    Layout stored;

    /* For the flowing operator, what the rows are ordered by; for the sorting one, a partition key whose
     * passing ends the partition, or -1. */
    int time_column;

    /* Flowing. */
    bool by_arrival;
    int64_t range;    /* the longest, if every frame is a bounded range of time; else -1 */
    int64_t earliest; /* a row must be later than this */

    /* Sorting. */
    bool waits;          /* a partition is emitted once, when it ends */
    int64_t back, ahead; /* how many rows around it a result depends on; INT32_MAX for all */
    Type results;        /* a ROW of them */
} OverOperator;

/* For inserts in the order of a time, and calls that look only back. It keeps only what frames still hold. */
extern const OperatorType iso_flowing_over_operator;

/* For any order, frame and input. It keeps every row of a partition, in order. */
extern const OperatorType iso_sorting_over_operator;

typedef struct {
    Task base;
    Table partitions;
    Pool pool;
    Timers timers;
    Framer *framer;
    uint64_t arrivals;
    Buffer words;
    Output output;
} OverTask;

/* A row that waits in a Bag has these words: any that its operator puts first; its order; its ties; its
 * number of arrival; a note of its operator's; its arguments; the stored row; and then this. */
typedef struct {
    uint32_t peer_words; /* rows that agree in this many are peers */
    uint32_t sort_words; /* those before the number of arrival */
} OverTrailer;

static inline const OverOperator *iso_over_operator(const OverTask *task)
{
    return (const OverOperator *)task->base.op;
}

static inline OverTrailer iso_over_trailer(const BagItem *item)
{
    OverTrailer trailer;

    memcpy(&trailer, &item->words[item->length - 1], sizeof trailer);
    return trailer;
}

static inline int64_t iso_over_note(const BagItem *item)
{
    return (int64_t)item->words[iso_over_trailer(item).sort_words + 1];
}

static inline const Row *iso_over_arguments(const BagItem *item)
{
    return item->words + iso_over_trailer(item).sort_words + 2;
}

static inline const Row *iso_over_row(const BagItem *item)
{
    return iso_over_arguments(item) + iso_row_words(iso_over_arguments(item));
}

/* `earlier` may be NULL. */
static inline bool iso_over_is_peer(const BagItem *earlier, const BagItem *item)
{
    return iso_item_starts_with(earlier, item->words, iso_over_trailer(item).peer_words);
}

typedef struct {
    const Row *arguments[BATCH_ROWS], *stored[BATCH_ROWS];
} PackedRows;

void iso_over_require(Operator *base);
void iso_over_open(OverTask *task);
void iso_over_pack(OverTask *task, const Batch *batch, PackedRows *packed);

/* Appends the row's order and ties to the task's words. */
OverTrailer iso_over_write_order(OverTask *task, const Batch *batch, int row);

/* Completes the task's words, and adds them to the bag. */
BagItem *iso_over_insert(OverTask *task, Bag *bag, OverTrailer trailer, int64_t note,
                         const PackedRows *packed, int row);

void iso_over_emit(OverTask *task, const Row *stored, const Value *results, bool retraction);

void iso_over_list_kept(const Operator *base, Kept *kept);
void iso_over_save_item(const void *unused, const BagItem *item, Buffer *out);

/* NULL for one that is struck out. */
BagItem *iso_over_load_item(OverTask *task, Bag *bag, Record *record, size_t leading_words);
