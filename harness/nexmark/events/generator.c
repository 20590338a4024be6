/* Delivers the model's events, holding each delayed one back until its time has come. */
#include "harness/core/memory.h"
#include "harness/nexmark/events/feed.h"

#include <stdlib.h>

typedef struct {
    int64_t due_ms, number;
} Delayed;

typedef struct {
    Feed feed;
    Model *model;
    int64_t next, events;
    Delayed *heap; /* the one that is due first is on top */
    size_t held, capacity;
} Generator;

static bool precedes(Delayed a, Delayed b)
{
    return a.due_ms != b.due_ms ? a.due_ms < b.due_ms : a.number < b.number;
}

static void hold(Generator *generator, Delayed event)
{
    generator->heap = assay_grow(generator->heap, &generator->capacity, generator->held + 1, sizeof event);
    size_t at = generator->held++;
    for (; at > 0 && precedes(event, generator->heap[(at - 1) / 2]); at = (at - 1) / 2)
        generator->heap[at] = generator->heap[(at - 1) / 2];
    generator->heap[at] = event;
}

static int64_t release_first(Generator *generator)
{
    Delayed *heap = generator->heap, first = heap[0], last = heap[--generator->held];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < generator->held; at = child) {
        child += child + 1 < generator->held && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first.number;
}

/* The number of the event to deliver next, or -1 after the last. */
static int64_t next_number(Generator *generator)
{
    while (generator->next < generator->events) {
        int64_t now_ms = assay_model_time(generator->model, generator->next);
        if (generator->held && generator->heap[0].due_ms <= now_ms)
            break;
        int64_t number = generator->next++, delay_ms = assay_model_delay(generator->model, number);
        if (delay_ms == 0)
            return number;
        hold(generator, (Delayed){now_ms + delay_ms, number});
    }
    return generator->held ? release_first(generator) : -1;
}

static bool next(Feed *feed, Event *event, Error *error)
{
    (void)error;
    Generator *generator = (Generator *)feed;
    int64_t number = next_number(generator);
    if (number >= 0)
        assay_model_event(generator->model, number, event);
    return number >= 0;
}

static void close_generator(Feed *feed)
{
    Generator *generator = (Generator *)feed;
    assay_model_free(generator->model);
    free(generator->heap);
    free(generator);
}

Feed *assay_feed_generate(const ModelSpec *workload)
{
    Generator *generator = assay_alloc(1, sizeof *generator);
    *generator = (Generator){
        .feed = {.next = next, .close = close_generator},
        .model = assay_model_new(workload),
        .events = workload->events,
    };
    return &generator->feed;
}
