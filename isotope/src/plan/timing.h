/* What a plan knows about a time column: how far it can be behind the watermark. Every decision to close a
 * window or to free state rests on this. */
#pragma once

#include "expr/local_time.h"
#include "value/timestamp.h"

typedef enum {
    EVENT_TIME,
    PROCESSING_TIME,
    TIME_DOMAINS
} TimeDomain;

/* INT64_MAX once the input has ended. */
typedef struct {
    int64_t at[TIME_DOMAINS];
} Watermark;

/* Each kind has the powers of those before it. A stream with retractions has none above TIME_SETTLES, but for
 * a window's bounds that trail. */
typedef enum {
    TIME_NONE,
    TIME_SETTLES, /* state for a value can be freed once the watermark has passed it */
    TIME_EVENT,   /* windows on it fire at the watermark */
    TIME_WINDOW,  /* a window's bound: grouping, joining and ranking on it wait for the watermark */
} TimeKind;

typedef enum {
    BOUND_NONE,
    BOUND_START,
    BOUND_END,
    BOUND_INSTANT, /* its last millisecond, as a TIMESTAMP_LTZ */
} WindowBound;

/* The column is never null, and no row or retraction still to come has a value below watermark + offset. */
typedef struct {
    TimeKind kind;
    TimeDomain domain;
    int64_t offset;
    /* The exception: rows straight from a source may be late, which COLUMN_WATERMARK tells for each one.
     * Among retractions, which repeat old times, the watermark's column has only this, and TIME_NONE. */
    bool trails;
    /* Columns of one family differ by a constant: the difference of their offsets. */
    int family;
    bool loose; /* the exception: the family's other columns fix it, but at no constant distance */
    bool moved; /* an expression has added a constant to it */
    WindowBound bound;
    uint32_t shape; /* of a bound: equal for windows that are laid out alike */
    bool hasty; /* of a session's start: a row whose own watermark is at a session's end finds it closed */

    /* A value on a zone's clocks is measured against what they show, `lead` after the watermark. */
    const Zone *zone;
    int64_t lead;
} Timing;

static inline bool iso_timing_is_firm(Timing timing)
{
    return timing.kind != TIME_NONE && !timing.trails;
}

/* Whether a watermark is made from this very column, though the stream has retractions. */
static inline bool iso_timing_is_versioned(Timing timing)
{
    return timing.kind == TIME_NONE && timing.trails && !timing.moved;
}

Timing iso_timing_versioned(int64_t offset);

/* The least value that is on time at a watermark of its domain. */
static inline int64_t iso_timing_reach(Timing timing, int64_t watermark)
{
    if (timing.zone)
        watermark = iso_least_local_time(timing.zone, iso_saturating_add(watermark, timing.lead));
    return iso_saturating_add(watermark, timing.offset);
}

/* The reverse: the greatest watermark at which a value is on time. */
int64_t iso_timing_deadline(Timing timing, int64_t value);

/* The least value that can still come. */
static inline int64_t iso_timing_floor(Timing timing, Watermark watermark)
{
    if (timing.kind == TIME_NONE)
        return watermark.at[EVENT_TIME] == INT64_MAX ? INT64_MAX : INT64_MIN;
    return iso_timing_reach(timing, watermark.at[timing.domain]);
}

/* Whether their offsets count from the same point. */
static inline bool iso_timing_comparable(Timing a, Timing b)
{
    return a.domain == b.domain && a.zone == b.zone && a.lead == b.lead;
}

int iso_timing_new_family(void);

/* What a timing still promises in a stream with retractions. */
Timing iso_timing_when_updating(Timing timing);

/* Whether the passing of one of these keys ends all rows that share them. A window's end that trails does so
 * only beside its start, as in Flink, and then the late rows must be left out. */
bool iso_timing_closes(const Timing *keys, size_t count, size_t key);

/* Whether a key is the better one to wait for. The start of cumulative windows passes only with the last of
 * them. */
bool iso_timing_beats(Timing key, Timing rival);

/* Whether a column keeps its timing where rows wait until the watermark passes `awaited`. */
bool iso_timing_follows(Timing timing, Timing awaited);
