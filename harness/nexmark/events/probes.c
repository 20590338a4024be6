/* Mixes probes into a feed: an auction and one bid on it, with keys that no other event has. */
#include "harness/core/memory.h"
#include "harness/nexmark/events/feed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define AUCTION_MS 100

typedef struct {
    Feed feed, *inner;
    int64_t every, since_probe, id, newest_ms;
    char line[512];
} Prober;

static void write_probe(Prober *prober, Stream stream, Event *event)
{
    char now[TIMESTAMP_LENGTH + 1] = "", expires[TIMESTAMP_LENGTH + 1] = "";
    assay_timestamp_spell(prober->newest_ms, now);
    assay_timestamp_spell(prober->newest_ms + AUCTION_MS, expires);
    int64_t id = prober->id;
    int length =
        stream == AUCTION
            ? snprintf(prober->line, sizeof prober->line,
                       "{\"id\":%" PRId64 ",\"seller\":%" PRId64 ",\"category\":%" PRId64
                       ",\"dateTime\":\"%s\",\"expires\":\"%s\"}",
                       id, id, id, now, expires)
            : snprintf(prober->line, sizeof prober->line,
                       "{\"auction\":%" PRId64 ",\"bidder\":%" PRId64 ",\"price\":100,\"dateTime\":\"%s\"}",
                       id, id, now);
    *event = (Event){stream, prober->newest_ms, prober->line, length};
}

static bool next(Feed *feed, Event *event, Error *error)
{
    Prober *prober = (Prober *)feed;
    int64_t overdue = prober->since_probe++ - prober->every;
    if (overdue >= 0) {
        write_probe(prober, overdue == 0 ? AUCTION : BID, event);
        if (overdue > 0) {
            prober->since_probe = 0;
            prober->id++;
        }
        return true;
    }
    bool more = prober->inner->next(prober->inner, event, error);
    feed->failed = prober->inner->failed;
    if (more && event->time_ms > prober->newest_ms)
        prober->newest_ms = event->time_ms;
    return more;
}

static void close_prober(Feed *feed)
{
    Prober *prober = (Prober *)feed;
    prober->inner->close(prober->inner);
    free(prober);
}

Feed *assay_feed_probe(Feed *inner, int64_t every)
{
    Prober *prober = assay_alloc(1, sizeof *prober);
    *prober = (Prober){
        .feed = {.next = next, .close = close_prober}, .inner = inner, .every = every, .id = FIRST_PROBE_ID};
    return &prober->feed;
}
