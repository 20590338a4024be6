/* Decides how much a round reads. Results never depend on that. */
#include <sys/param.h>

#include "runtime/checkpoint.h"

#define FIRST_FANNED_BYTES 16
#define FASTEST_GROWTH 4

/* What a round reads must be delivered in its order, so it cannot be held back as a later stage's rows are.
 * Where it is multiplied on the way, rounds start small and are kept to what fills the inboxes. */
void iso_round_measure(IsoJob *job)
{
    size_t waiting = 1;

    if (!job->plan->fans_out || job->feed.loading || job->chunks == 0)
        return;
    for (size_t id = 0; id < job->plan->operators.count; id++)
        waiting += job->inboxes[id] ? iso_inbox_bytes(job->inboxes[id]) : 0;

    double fitting =
        (double)(job->feed.bytes + 1) / (double)waiting * FULL_SHARE * job->stats.threads / job->chunk_limit;
    job->fanned_bytes =
        1 + (size_t)MIN(fitting, (double)(FASTEST_GROWTH * MIN(job->fanned_bytes, job->batch_bytes)));
}

/* A checkpoint's steps must outlast the rounds between them, so those are short. */
void iso_round_size(IsoJob *job)
{
    bool brief = iso_checkpoint_is_being_written(job);
    size_t bytes = brief ? job->batch_bytes / 4 + 1 : job->batch_bytes;

    job->fanned_bytes = job->fanned_bytes ? job->fanned_bytes : FIRST_FANNED_BYTES;
    job->chunks_wanted = brief ? job->stats.threads : job->chunk_limit;
    job->io.batch_bytes = job->plan->fans_out && job->stats.threads > 1 && !job->feed.loading
                              ? MIN(bytes, job->fanned_bytes)
                              : bytes;
}
