/* One thread's reading. Chunks are decoded in any order, but enter the operators in the order of their
 * claims. A thread that would wait, for its turn or for the others, decodes a further chunk and holds it. */
#include <sys/param.h>

#include "base/clock.h"
#include "runtime/job.h"
#include "runtime/rejects.h"

struct Piece {
    Piece *next;
    Chunk chunk;
    Decoding **decodings, *decoding; /* by operator id, and the one in use */
    FeedPartition *partition;
    Decoded decoded;
    int slot;        /* its place in its round */
    size_t computed; /* how many of its batches have all their columns */
};

/* The spare piece that was used last is the likeliest to be in the cache. */
static Piece *spare_piece(Worker *worker)
{
    if (!worker->spare) {
        worker->spare = ISO_NEW(Piece);
        worker->spare->decodings = ISO_NEW_ARRAY(Decoding *, worker->job->plan->operators.count);
    }
    return worker->spare;
}

static bool claim(IsoJob *job, Piece *piece)
{
    iso_turn_await(&job->claiming, job->tickets++, &job->failed);
    bool room = job->may_claim && job->chunks < job->chunks_wanted;
    piece->partition = room ? iso_feed_claim(&job->feed, &piece->chunk) : NULL;
    if (piece->partition) {
        piece->slot = job->chunks++;
        piece->chunk.clock = MAX(job->clock, iso_clock_epoch_ms());
    }
    iso_turn_pass(&job->claiming);
    return piece->partition;
}

typedef struct {
    Lineage base;
    Piece *piece;
    uint64_t lines_before; /* in its partition */
    uint64_t rows_before;  /* in its chunk */
} SourceLineage;

static ChunkPlace place_of(const SourceLineage *lineage)
{
    return (ChunkPlace){lineage->piece->partition->owner, &lineage->piece->chunk, lineage->lines_before};
}

static const char *name_by_position(const Lineage *base, int row)
{
    const SourceLineage *lineage = (const SourceLineage *)base;

    return iso_place_name(place_of(lineage),
                          iso_decoding_origin(lineage->piece->decoding, lineage->rows_before + row));
}

static void condemn(const Lineage *base, int row, const char *reason)
{
    const SourceLineage *lineage = (const SourceLineage *)base;

    iso_decoding_condemn(lineage->piece->decoding, lineage->rows_before + row, reason);
}

static const char *name_nothing(const Lineage *lineage, int row)
{
    (void)lineage, (void)row;
    return "";
}

static void compute_columns(void *context)
{
    SourceLineage lineage = *(SourceLineage *)context;
    Piece *piece = lineage.piece;
    for (size_t b = 0; b < piece->decoded.batch_count; b++) {
        if (b == piece->computed) {
            iso_decoding_compute(piece->decoding, piece->decoded.batches[b], &lineage.base,
                                 piece->chunk.clock);
            piece->computed++;
        }
        lineage.rows_before += piece->decoded.batches[b].count;
    }
}

/* An error in a computed column is raised again in the chunk's turn, when its position is known. */
bool iso_read_ahead(Worker *worker)
{
    if (worker->held_count == MOST_HELD || !claim(worker->job, spare_piece(worker)))
        return false;
    Piece *piece = worker->held[worker->held_count++] = worker->spare;
    worker->spare = piece->next;
    const FeedSource *owner = piece->partition->owner;
    Decoding **decoding = &piece->decodings[owner->op->base.id];
    int outer = iso_meters_turn_to(worker->context.meters, owner->op->base.id);
    if (!*decoding)
        *decoding = iso_decoding_new(owner->op, owner->source, worker->job->options.simd);
    piece->decoding = *decoding;
    piece->chunk.keys = (Records){0};
    owner->source->type->fetch(owner->source, &piece->chunk);
    piece->decoded = iso_decoding_run(piece->decoding, &piece->chunk);
    piece->computed = 0;
    if (worker->context.dead_letters)
        iso_decoding_sift(piece->decoding, &piece->decoded, piece->chunk.clock);
    IsoError error;
    iso_try(&worker->job->heap, &error, compute_columns,
            &(SourceLineage){{.name = name_nothing}, .piece = piece});
    iso_meters_turn_to(worker->context.meters, outer);
    return true;
}

static uint32_t turn_of(const IsoJob *job, const Piece *piece)
{
    return job->first_chunk + piece->slot;
}

/* Two steps are taken in the order of the claims: finding each row's watermark, and writing results. */
static void push_piece(Worker *worker, Piece *piece)
{
    IsoJob *job = worker->job;
    Decoded decoded = piece->decoded;
    iso_arena_reset(&worker->chunk_arena);
    iso_turn_await(&job->settling, turn_of(job, piece), &job->failed);
    SourceLineage lineage = {
        {.name = name_by_position, .condemn = condemn}, piece, .lines_before = piece->partition->lines};
    compute_columns(&lineage);
    if (decoded.bad_count)
        iso_reject_undecoded(&job->feed, place_of(&lineage), decoded, job->dead_letters != NULL);
    iso_feed_settle(&job->feed, piece->partition, &piece->chunk, decoded, &worker->chunk_arena);
    iso_turn_pass(&job->settling);

    worker->sender.slot = piece->slot;
    worker->context.counters.bad_lines += decoded.bad_count;
    for (size_t b = 0; b < decoded.batch_count; b++) {
        worker->context.counters.rows_in += decoded.batches[b].count;
        iso_task_emit(worker->tasks[piece->partition->owner->op->base.id], decoded.batches[b].columns,
                      decoded.batches[b].count, &lineage.base);
        lineage.rows_before += decoded.batches[b].count;
    }
    worker->context.counters.bad_lines +=
        iso_reject_failed(&job->feed, place_of(&lineage), iso_decoding_failures(piece->decoding));
    if (job->writes_in_order)
        iso_turn_await(&job->writing, turn_of(job, piece), &job->failed);
    iso_worker_flush(worker);
    if (job->writes_in_order)
        iso_turn_pass(&job->writing);
}

void iso_read_round(Worker *worker)
{
    IsoJob *job = worker->job;
    while (worker->held_count || iso_read_ahead(worker)) {
        Piece *piece = worker->held[0];
        if (!iso_turn_comes_soon(&job->settling, turn_of(job, piece)) && iso_read_ahead(worker))
            continue;
        push_piece(worker, piece);
        memmove(worker->held, worker->held + 1, --worker->held_count * sizeof(Piece *));
        piece->next = worker->spare;
        worker->spare = piece;
    }
}
