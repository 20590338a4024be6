/* What a checkpoint says of its job: each source, sink and operator with state, known by its meaning and not
 * by its place in the plan. */
#pragma once

#include "lower/plan.h"

typedef enum {
    ENTRY_SOURCE,
    ENTRY_STATE,
    ENTRY_SINK
} EntryRole;

/* State carries over only to an entry that agrees in all of these. */
enum {
    FACET_INPUT, /* the sources and the operators with state before it; or a source's or a sink's own name */
    FACET_KEY,
    FACET_SETTINGS,
    FACET_SIEVE,
    FACET_FORM,
    FACETS
};

/* These tell apart the entries that agree in those. */
enum {
    HINT_LINEAGE,
    HINT_SINKS,
    HINT_KEPT,
    HINTS
};

typedef struct {
    /* Checkpoints hold this layout. */
    struct {
        uint64_t role, facets[FACETS], hints[HINTS];
        uint64_t stamped; /* it has a time to live */
        uint64_t rereads; /* it is, or leads to, the table of a lookup join, which can be read again */
        uint64_t shape;   /* of the rows that a sink gets */
    } is;
    const char *kind, *place;
    const char *name; /* a source's or a sink's path or topic, or "" */
    KeptValues parts[KEPT_PARTS];
    const Operator *op; /* NULL in one that has been read */
} ManifestEntry;

/* In the order of the plan. */
typedef ISO_LIST(ManifestEntry) Manifest;

/* A job that discards its results has no sinks. */
Manifest iso_manifest_of(const IsoPlan *plan, bool discards);

void iso_manifest_write(const Manifest *manifest, Buffer *out);
Manifest iso_manifest_read(Reader reader);
