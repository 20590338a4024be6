/* Saves where each partition stands, and restores that. An input that had ended and has grown since is read
 * on, unless an operator has acted on its end. */
#include "lower/plan.h"
#include "ops/join.h"
#include "runtime/feed.h"

void iso_feed_save(const FeedSource *source, Buffer *out)
{
    iso_put(out, source->grew && source->ended ? INT64_MAX : source->watermark);
    iso_put(out, source->partitions.count);
    for (size_t p = 0; p < source->partitions.count; p++) {
        const FeedPartition *partition = source->partitions.items[p];
        const uint64_t words[] = {partition->watermark, partition->lines, partition->ended};

        iso_buffer_append(out, words, sizeof words);
        source->source->type->save(source->source, (int)p, out);
    }
}

/* Returns, for each partition, whether it has more to read. */
static bool *load_source(FeedSource *source, Reader *reader)
{
    Source *input = source->source;
    source->watermark = (int64_t)iso_get(reader);
    uint64_t count = iso_get(reader);
    ISO_LIST(bool) more = {0};
    source->ended = !input->grows || source->watermark == INT64_MAX;
    for (size_t p = 0; p < (size_t)input->partition_count || (p < count && input->grows); p++) {
        const uint64_t *words =
            p < count ? iso_get_words(reader, 3) : (uint64_t[]){(uint64_t)INT64_MIN, 0, source->ended};
        ISO_APPEND(more, input->type->load(input, (int)p, p < count ? reader : NULL, words[2]));
        iso_feed_add_partitions(source);

        FeedPartition *partition = source->partitions.items[p];
        partition->watermark = (int64_t)words[0];
        partition->lines = words[1];
        partition->ended = words[2];
        source->ended &= partition->ended;
    }
    if (count > source->partitions.count)
        iso_raise(ISO_ERROR_STATE, "%s had %llu files or partitions, and now has %zu",
                  iso_source_name(source->op), (unsigned long long)count, source->partitions.count);
    input->grows &= !source->ended;
    return more.items;
}

/* Whether an operator with state emits or frees anything as event time passes. */
static bool follows_time(const Operator *op)
{
    for (size_t port = 0; port < op->inputs.count; port++) {
        const Operator *input = op->inputs.items[port].from;
        if (input->windows != WINDOWS_NONE)
            return true;
        if (op->type == &iso_join_operator) {
            Timing horizon = ((const JoinOperator *)op)->sides[port].horizon;
            if (horizon.kind != TIME_NONE && horizon.domain == EVENT_TIME)
                return true;
            continue;
        }
        for (size_t c = 0; c < input->columns.count; c++)
            if (input->columns.items[c].timing.kind != TIME_NONE)
                return true;
    }
    return false;
}

/* What the operators after a source have made of it. */
typedef struct {
    bool timed;   /* one follows its watermark */
    bool flushed; /* one saw all of its inputs end, and closed its windows or freed its state */
} Effects;

static Effects find_effects(const Feed *feed, const IsoPlan *plan, const FeedSource *source)
{
    bool *fed = ISO_NEW_ARRAY(bool, plan->operators.count),
         *open = ISO_NEW_ARRAY(bool, plan->operators.count);
    for (size_t s = 0; s < feed->sources.count; s++)
        open[feed->sources.items[s]->op->base.id] = !feed->sources.items[s]->ended;
    fed[source->op->base.id] = true;
    Effects effects = {0};
    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        for (size_t port = 0; port < op->inputs.count; port++) {
            fed[id] |= fed[op->inputs.items[port].from->id];
            open[id] |= open[op->inputs.items[port].from->id];
        }
        if (!fed[id] || !iso_operator_has_state(op) || op->type->flush)
            continue;
        effects.timed |= source->op->time_column >= 0 && follows_time(op);
        effects.flushed |= !open[id] && (op->type == &iso_join_operator || follows_time(op));
    }
    return effects;
}

/* A drain ends a live source for good. */
static void reopen(FeedSource *source, const bool *more, Effects effects)
{
    bool closed = source->ended && (source->source->live || effects.flushed || effects.timed);
    for (size_t p = 0; p < source->partitions.count; p++) {
        FeedPartition *partition = source->partitions.items[p];
        bool passed = partition->ended && effects.timed && source->watermark > partition->watermark;
        if (more[p] && (closed || passed))
            iso_raise(ISO_ERROR_STATE, "%s has grown since the job %s and closed its windows",
                      source->source->type->describe(source->source, (int)p),
                      source->source->live ? "was drained" : "reached its end");
        partition->ended = closed || (source->grew && partition->ended && !more[p]);
    }
}

void iso_feed_load(Feed *feed, const IsoPlan *plan, Reader *const *readers)
{
    bool **more = ISO_NEW_ARRAY(bool *, feed->sources.count);
    for (size_t s = 0; s < feed->sources.count; s++)
        more[s] = readers[s] ? load_source(feed->sources.items[s], readers[s]) : NULL;
    for (size_t s = 0; s < feed->sources.count; s++)
        if (readers[s])
            reopen(feed->sources.items[s], more[s], find_effects(feed, plan, feed->sources.items[s]));
}
