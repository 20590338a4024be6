/* The rows of a partition that its matches may still need, and what conditions and measures read from them.
 * Each variable stands once in a pattern, so its rows are a range. */
#pragma once

#include "expr/program.h"
#include "ops/match.h"
#include "state/group.h"

/* Rows are numbered as they come. Zero is an empty log. */
typedef struct {
    Row **rows; /* rows[0] has the number `base`, and is gone if that is below `first` */
    int64_t base, first, end;
    size_t capacity;
} RowLog;

void iso_row_log_add(RowLog *log, Pool *pool, const Row *row);

/* Frees the rows before `first`. */
void iso_row_log_trim(RowLog *log, Pool *pool, int64_t first);

static inline const Row *iso_row_log_at(const RowLog *log, int64_t number)
{
    return log->rows[number - log->base];
}

typedef struct {
    int64_t first, end;
} RowRange;

/* An aggregate of a range, kept so that a longer range with the same start costs only its new rows. It is a
 * cache, which partial matches share and checkpoints leave out. */
typedef struct Summary Summary;

typedef struct ValueReader ValueReader;

ValueReader *iso_value_reader_new(const MatchOperator *op, Context *context, Pool *pool,
                                  const Vector *columns);

/* How many summaries a partial match has room for. */
int iso_value_reader_summaries(const ValueReader *reader);

/* Its strings last until the next read of the same value, or the release of `summaries`. */
Value iso_value_read(ValueReader *reader, int value, const RowLog *log, RowRange range, Summary **summaries);

void iso_summaries_share(const ValueReader *reader, Summary **summaries);
void iso_summaries_release(ValueReader *reader, Summary **summaries);
