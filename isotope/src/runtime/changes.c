/* Pairs the entries of two manifests, and says why one cannot be used. */
#include "runtime/changes.h"

#include <sys/param.h>

#include "ops/sink.h"

#define MOST_NAMED 4

typedef struct {
    const Manifest *saved, *today;
    Bequest *bequests;
    int *origins;                /* per entry of today, the saved one */
    const char **causes;         /* per saved entry: why it has lost its heir */
    const ManifestEntry **named; /* and which entry of today it is known by */
} Matching;

static const char *const facet_causes[FACETS + 1] = {
    [FACET_INPUT] = "a source or an operator with state before it has changed",
    [FACET_KEY] = "its key has changed",
    [FACET_SETTINGS] = "its window, order, limit, condition or functions have changed",
    [FACET_SIEVE] = "a condition on the updates before it has changed, so retractions would miss their rows",
    [FACET_FORM] = "its times or the kind of its input have changed, so it keeps state in another form",
    [FACETS] = "it cannot be told from another like it; change one at a time"};

/* How many facets agree, from the first on; -1 for another kind of entry. */
static int likeness(const ManifestEntry *a, const ManifestEntry *b)
{
    int facets = 0;

    if (a->is.role != b->is.role || a->is.rereads != b->is.rereads || strcmp(a->kind, b->kind) != 0)
        return -1;
    while (facets < FACETS && a->is.facets[facets] == b->is.facets[facets])
        facets++;
    return facets;
}

/* `hints` has a bit for each that must agree too. */
static bool agree(const ManifestEntry *a, const ManifestEntry *b, unsigned hints)
{
    for (int h = 0; h < HINTS; h++)
        if (hints >> h & 1 && a->is.hints[h] != b->is.hints[h])
            return false;
    return a->is.facets[FACET_INPUT] == b->is.facets[FACET_INPUT] && likeness(a, b) == FACETS;
}

/* Pairs those that these hints leave in no doubt. Where all hints agree, or for sinks, the order decides. */
static void pair_by(Matching *matching, unsigned hints)
{
    const Manifest *saved = matching->saved, *today = matching->today;

    for (int t = 0; t < (int)today->count; t++) {
        const ManifestEntry *entry = &today->items[t];
        int first = NO_ENTRY, candidates = 0, rivals = 0;

        if (matching->origins[t] != NO_ENTRY)
            continue;
        for (int s = (int)saved->count - 1; s >= 0; s--)
            if (matching->bequests[s].heir == NO_ENTRY && agree(&saved->items[s], entry, hints)) {
                first = s;
                candidates++;
            }
        for (size_t other = 0; other < today->count; other++)
            rivals += matching->origins[other] == NO_ENTRY && agree(&today->items[other], entry, hints);
        if (candidates && (candidates + rivals == 2 || hints == (1U << HINTS) - 1 ||
                           (!hints && entry->is.role == ENTRY_SINK))) {
            matching->origins[t] = first;
            matching->bequests[first].heir = t;
        }
    }
}

static bool same_words(const Reader *a, const Reader *b)
{
    return a->end - a->at == b->end - b->at && memcmp(a->at, b->at, (a->end - a->at) * sizeof *a->at) == 0;
}

/* A job may come to read an input more or less often than before. No row is then read twice or missed,
 * provided that all its readings stood at one place. */
static void share_position(Matching *matching, int heir, Reader *const *positions, bool drops)
{
    const ManifestEntry *entry = &matching->today->items[heir], *saved = matching->saved->items;
    int first = NO_ENTRY;

    for (int s = 0; s < (int)matching->saved->count; s++) {
        if (!agree(&saved[s], entry, 0))
            continue;
        first = first == NO_ENTRY ? s : first;
        if (same_words(positions[first], positions[s]))
            continue;
        if (matching->origins[heir] == NO_ENTRY && !drops)
            iso_raise(ISO_ERROR_STATE,
                      "it stands at several places in %s, and %s cannot tell which is its own; "
                      "--drop-state has it start afresh",
                      entry->name, entry->place);
        return;
    }
    if (matching->origins[heir] == NO_ENTRY)
        matching->origins[heir] = first;
    for (size_t s = 0; s < matching->saved->count; s++)
        if (matching->bequests[s].heir == NO_ENTRY && agree(&saved[s], entry, 0))
            matching->bequests[s].heir = heir;
}

static void unpair(Matching *matching, int saved, const char *cause)
{
    int heir = matching->bequests[saved].heir;

    if (heir == NO_ENTRY)
        return;
    matching->named[saved] = &matching->today->items[heir];
    matching->causes[saved] = cause;
    matching->origins[heir] = matching->bequests[saved].heir = NO_ENTRY;
}

/* Returns a value that was not saved, or NULL. */
static const KeptValue *find_conversion(const KeptValues *saved, const KeptValues *today,
                                        Conversion *conversion)
{
    int *picks = ISO_NEW_ARRAY(int, today->count);
    bool same = saved->count == today->count;

    for (size_t v = 0; v < today->count; v++) {
        const KeptValue *wanted = &today->items[v];
        size_t tried = 0, at = 0;

        for (; tried < saved->count; tried++) {
            at = (v + tried) % saved->count;
            if (saved->items[at].meaning == wanted->meaning && saved->items[at].encoding == wanted->encoding)
                break;
        }
        if (tried == saved->count)
            return wanted;
        picks[v] = (int)at;
        same &= at == v;
    }
    *conversion = (Conversion){*saved, same ? NULL : picks};
    return NULL;
}

static void find_conversions(Matching *matching, int saved)
{
    Bequest *bequest = &matching->bequests[saved];

    for (int part = 0; part < KEPT_PARTS && bequest->heir != NO_ENTRY; part++) {
        const KeptValue *missing =
            find_conversion(&matching->saved->items[saved].parts[part],
                            &matching->today->items[bequest->heir].parts[part], &bequest->conversions[part]);

        if (missing)
            unpair(matching, saved, iso_format("it has not kept %s", missing->name));
    }
}

/* The tables of lookup joins are taken over whole, or else read again. */
static void settle_tables(Matching *matching)
{
    bool whole = true;

    for (size_t t = 0; t < matching->today->count; t++)
        whole &= !matching->today->items[t].is.rereads || matching->origins[t] != NO_ENTRY;
    for (int s = 0; !whole && s < (int)matching->saved->count; s++)
        if (matching->saved->items[s].is.rereads)
            unpair(matching, s, NULL);
}

/* What an operator's updates have to do with those of the earlier job. */
typedef enum {
    UPDATES_FRESH,     /* there are none, or all are of rows that this job emits */
    UPDATES_GO_ON,     /* they take back earlier rows too */
    UPDATES_FORGOTTEN, /* earlier rows will never be taken back */
} Updates;

/* Follows updates down the plan. Returns a new operator that would get retractions of rows it never saw. */
static const ManifestEntry *follow_updates(Matching *matching, const IsoPlan *plan, const IoContext *io)
{
    Updates *updates = ISO_NEW_ARRAY(Updates, plan->operators.count);
    const ManifestEntry *entry = matching->today->items, *end = entry + matching->today->count,
                        *unready = NULL;

    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        Updates given = UPDATES_FRESH;

        for (size_t port = 0; port < op->inputs.count; port++)
            given = MAX(given, updates[op->inputs.items[port].from->id]);
        updates[id] = given;
        for (; entry < end && entry->op == op; entry++) {
            int *origin = &matching->origins[entry - matching->today->items];

            if (entry->is.role == ENTRY_STATE && *origin != NO_ENTRY && given == UPDATES_FORGOTTEN)
                unpair(matching, *origin, "it has rows that an operator before it can no longer take back");
            if (entry->is.role == ENTRY_STATE && *origin == NO_ENTRY && given == UPDATES_GO_ON &&
                !op->inner && !unready)
                unready = entry;
            if (entry->is.role != ENTRY_SINK && !op->inner)
                updates[id] = *origin != NO_ENTRY ? UPDATES_GO_ON : UPDATES_FORGOTTEN;
            if (entry->is.role == ENTRY_SINK && given == UPDATES_GO_ON &&
                !((const SinkOperator *)op)->writer->upserts &&
                (*origin == NO_ENTRY || matching->saved->items[*origin].is.shape != entry->is.shape))
                iso_notify(io, "%s may get retractions of rows that it did not get, or got in another form",
                           entry->name);
        }
        updates[id] = op->updating ? updates[id] : UPDATES_FRESH;
    }
    return unready;
}

/* For a saved entry that never had an heir: names it by the most alike of those that have no origin. */
static void find_cause(Matching *matching, int saved)
{
    const ManifestEntry *entry = &matching->saved->items[saved];
    int best = entry->is.role == ENTRY_SOURCE ? FACETS - 1 : -1;

    matching->named[saved] = entry;
    matching->causes[saved] =
        entry->is.role == ENTRY_SOURCE ? "the job no longer reads it" : "the job no longer has it";
    for (size_t t = 0; t < matching->today->count; t++) {
        int facets = matching->origins[t] == NO_ENTRY ? likeness(entry, &matching->today->items[t]) : -1;

        if (facets < 0 || facets <= best)
            continue;
        best = facets;
        matching->named[saved] = &matching->today->items[t];
        matching->causes[saved] = facet_causes[facets];
    }
}

static const char *describe(const ManifestEntry *entry)
{
    return entry->is.role == ENTRY_SOURCE
               ? iso_format("the position in %s", entry->name)
               : iso_format("the state of the %s at %s", entry->kind, entry->place);
}

/* Returns how many entries lose state, and describes the first few. With `drops`, it tells of each. */
static int list_losses(Matching *matching, Buffer *out, bool drops, const IoContext *io)
{
    int count = 0;

    for (int s = 0; s < (int)matching->saved->count; s++) {
        const ManifestEntry *entry = &matching->saved->items[s];

        if (matching->bequests[s].heir != NO_ENTRY || entry->is.role == ENTRY_SINK || entry->is.rereads)
            continue;
        if (!matching->causes[s])
            find_cause(matching, s);
        if (drops)
            iso_notify(io, "%s was dropped: %s", describe(matching->named[s]), matching->causes[s]);
        if (count++ < MOST_NAMED)
            iso_buffer_printf(out, "%s cannot be used: %s; ", describe(matching->named[s]),
                              matching->causes[s]);
    }
    if (count > MOST_NAMED)
        iso_buffer_printf(out, "nor can %d more; ", count - MOST_NAMED);
    return count;
}

Changes iso_changes_match(const Manifest *saved, Reader *const *positions, const Manifest *today,
                          const IsoPlan *plan, bool drops, const IoContext *io)
{
    static const unsigned passes[] = {(1U << HINTS) - 1,  1U << HINT_LINEAGE | 1U << HINT_SINKS,
                                      1U << HINT_LINEAGE, 1U << HINT_SINKS,
                                      1U << HINT_KEPT,    0};
    Matching matching = {saved,
                         today,
                         ISO_NEW_ARRAY(Bequest, saved->count),
                         ISO_NEW_ARRAY(int, today->count),
                         ISO_NEW_ARRAY(const char *, saved->count),
                         ISO_NEW_ARRAY(const ManifestEntry *, saved->count)};
    Buffer losses = {0};

    for (size_t s = 0; s < saved->count; s++)
        matching.bequests[s].heir = NO_ENTRY;
    for (size_t t = 0; t < today->count; t++)
        matching.origins[t] = NO_ENTRY;
    for (size_t pass = 0; pass < ISO_LENGTH(passes); pass++)
        pair_by(&matching, passes[pass]);
    for (int t = 0; t < (int)today->count; t++)
        if (today->items[t].is.role == ENTRY_SOURCE && !today->items[t].is.rereads)
            share_position(&matching, t, positions, drops);
    for (int s = 0; s < (int)saved->count; s++)
        find_conversions(&matching, s);
    settle_tables(&matching);

    const ManifestEntry *unready = follow_updates(&matching, plan, io);
    int lost = list_losses(&matching, &losses, drops, io);

    if (lost && !drops)
        iso_raise(ISO_ERROR_STATE,
                  "it was taken with another plan: %s--drop-state drops only that, and keeps the rest",
                  losses.bytes);
    if (unready && !drops)
        iso_raise(ISO_ERROR_STATE,
                  "the %s at %s is new, and would get retractions of rows that it never saw; "
                  "--drop-state starts it empty all the same",
                  unready->kind, unready->place);
    for (size_t t = 0; !lost && t < today->count; t++)
        if (matching.origins[t] == NO_ENTRY && today->items[t].is.role == ENTRY_STATE &&
            !today->items[t].is.rereads)
            iso_notify(io, "the %s at %s is new, and has only the rows from here on", today->items[t].kind,
                       today->items[t].place);
    return (Changes){matching.bequests, matching.origins};
}

Changes iso_changes_none(const Manifest *today)
{
    Changes changes = {ISO_NEW_ARRAY(Bequest, today->count), ISO_NEW_ARRAY(int, today->count)};

    for (int t = 0; t < (int)today->count; t++)
        changes.bequests[t].heir = changes.origins[t] = t;
    return changes;
}
