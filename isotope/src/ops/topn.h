/* Keeps the first n rows of each partition, in an order. There are two ways to, with one name and one kind of
 * record, so that either resumes from the other's checkpoint. */
#pragma once

#include "ops/operator.h"
#include "plan/rank.h"
#include "state/table.h"
#include "state/timers.h"

/* The greatest n of a short list. */
#define SHORT_LIST_ROWS 16

typedef struct {
    Operator base;
    SortKeys order;
    SortKeys by_value; /* what breaks ties, with TIES_BY_VALUE */
    int64_t n;
    Ties ties;
    bool dense;          /* n counts the distinct ranks */
    bool waits;          /* each partition is emitted once, when it ends */
    int number_column;   /* -1 unless the number of a row is read */
    int closing_column;  /* a partition key whose passing ends the partition, or -1 */
    int settling_column; /* for updating input: one whose passing means that a row is final, or -1 */
    Layout stored;
} TopNOperator;

/* topn_tree.c: for any n, and for rows that tie, expire or are retracted. */
extern const OperatorType iso_topn_tree_operator;

/* topn_list.c: for a short list of rows that do none of that. */
extern const OperatorType iso_topn_list_operator;

static inline const TopNOperator *iso_as_topn(const Operator *op)
{
    return op->type == &iso_topn_tree_operator || op->type == &iso_topn_list_operator
               ? (const TopNOperator *)op
               : NULL;
}

static inline const Columns *iso_topn_columns(const TopNOperator *op)
{
    return &op->base.inputs.items[0].from->columns;
}

/* What a task of either kind starts with. */
typedef struct {
    Task base;
    Table partitions; /* each starts with the time at which it closes */
    Pool pool;
    Timers closings;
    uint64_t arrivals;
} TopNState;

void *iso_topn_add_partition(TopNState *state, uint64_t hash, const Row *key, int64_t closes);

/* The caller touches it. */
static inline void *iso_topn_partition(TopNState *state, const Batch *batch, int row)
{
    int closing = ((const TopNOperator *)state->base.op)->closing_column;
    void *partition = iso_table_peek(&state->partitions, batch->hashes[row], batch->keys[row]);

    return partition ? partition
                     : iso_topn_add_partition(state, batch->hashes[row], batch->keys[row],
                                              closing >= 0 ? batch->columns[closing].integers[row] : 0);
}

/* An item's words are its rank (the order words), these, its row, and the length of its rank. */
enum {
    WORD_ARRIVAL,
    WORD_SETTLES,
    WORD_ROW
};

/* The word that orders rows of one rank. `arrivals` counts this row. */
static inline uint64_t iso_topn_arrival(const TopNOperator *op, uint64_t arrivals)
{
    return op->ties == TIES_EARLIER_FIRST ? arrivals : op->ties == TIES_LATER_FIRST ? ~arrivals : 0;
}

/* Completes an item whose rank is all of `words`. */
void iso_topn_end_item(Buffer *words, uint64_t arrival, int64_t settles, const Row *row);

/* A partition's record has the time at which it closes, the task's count of arrivals, and then items. These
 * write and read up to the items. `written` is for a time to live. */
Buffer *iso_topn_begin_record(TopNState *state, void *partition, Snapshot *snapshot);
void *iso_topn_read_partition(TopNState *state, Record *record, int64_t *written);
typedef struct {
    int64_t written; /* in a record only if its job has a time to live */
    int64_t count, shown;
} SavedItem;

void iso_topn_save_item(const Task *task, SavedItem item, const uint64_t *words, size_t length, Buffer *out);

/* Reads the next item that is not struck out. `words` gets the ties that follow from today's columns. */
bool iso_topn_next_item(const Task *task, Record *record, SavedItem *item, Buffer *words);

/* For the tables of functions. */
void iso_topn_require(Operator *base);
void iso_topn_list_kept(const Operator *base, Kept *kept);
const char *iso_topn_describe(const Operator *base);

/* Partitions that close before this time have ended. */
int64_t iso_topn_closed_below(const TopNOperator *op, Watermark watermark);
