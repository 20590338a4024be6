/* Makes a source's rows from a chunk of its records: decodes values and keys, pairs them, adds what the
 * connector knows of each record, and computes the columns that follow from those. */
#pragma once

#include "ops/source.h"

typedef struct {
    RowOrigin origin;
    const char *reason;
} RowFailure;

typedef ISO_LIST(RowFailure) RowFailures;

/* It serves one thread, and owns the rows that it made last. */
typedef struct Decoding Decoding;

Decoding *iso_decoding_new(const SourceOperator *op, Source *source, const char *simd);

/* All but the computed columns. */
Decoded iso_decoding_run(Decoding *decoding, const Chunk *chunk);

/* Adds those to one of the batches, and checks its event times. It leaves the batch as it was if it raises.
 */
void iso_decoding_compute(Decoding *decoding, DecodedBatch batch, const Lineage *lineage, int64_t clock);

/* Of a row of the latest run, counted over all its batches. */
RowOrigin iso_decoding_origin(Decoding *decoding, uint64_t row);

/* For a job with dead letters: takes out the rows on which iso_decoding_compute would raise, and condemns
 * them. */
void iso_decoding_sift(Decoding *decoding, Decoded *decoded, int64_t clock);

/* Adds a row of the latest run to its failures, unless it is there. The reason is copied. */
void iso_decoding_condemn(Decoding *decoding, uint64_t row, const char *reason);

/* Of the latest run. */
RowFailures *iso_decoding_failures(Decoding *decoding);
