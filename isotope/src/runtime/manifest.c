/* Describes a plan's entries, and writes and reads them. */
#include "runtime/manifest.h"

#include "ops/lookup.h"
#include "ops/sink.h"
#include "ops/source.h"

static const SinkOperator *as_sink(const Operator *op)
{
    return op->type->flush ? (const SinkOperator *)op : NULL;
}

/* Per operator, a hash of the sinks that it leads to. */
static uint64_t *find_sinks(const IsoPlan *plan)
{
    uint64_t *sinks = ISO_NEW_ARRAY(uint64_t, plan->operators.count);

    for (size_t id = plan->operators.count; id-- > 0;) {
        const Operator *op = plan->operators.items[id];

        sinks[id] += as_sink(op) ? iso_digest_text(0, as_sink(op)->endpoint.name) : 0;
        for (size_t port = 0; port < op->inputs.count; port++)
            sinks[op->inputs.items[port].from->id] += sinks[id];
    }
    return sinks;
}

static bool rereads(const Operator *op)
{
    while (op->inputs.count)
        op = op->inputs.items[0].from;
    return ((const SourceOperator *)op)->read_first;
}

/* The node whose rows enter an operator's own node there. */
static const Node *node_before(const Operator *op, size_t port)
{
    const Operator *from = op->inputs.items[port].from;

    while (from->node == op->node && from->inputs.count)
        from = from->inputs.items[0].from;
    return from->node;
}

static void describe_state(ManifestEntry *entry, const Operator *op)
{
    uint64_t *facets = entry->is.facets;
    Kept kept = {0};

    if (op->type->list_kept)
        op->type->list_kept(op, &kept);
    facets[FACET_SETTINGS] = op->node->type->keeps_state ? op->node->meaning : 0;
    facets[FACET_FORM] = kept.form;
    for (size_t port = 0; port < op->inputs.count; port++) {
        const Input *input = &op->inputs.items[port];
        const Node *before = node_before(op, port);
        KeptValues key = iso_kept_columns(op, (int)port, &input->key);

        facets[FACET_INPUT] = iso_word_mix(facets[FACET_INPUT], before->meaning);
        for (size_t k = 0; k < key.count; k++)
            facets[FACET_KEY] = iso_word_mix(facets[FACET_KEY], key.items[k].meaning);
        facets[FACET_SIEVE] =
            iso_word_mix(facets[FACET_SIEVE], op->type == &iso_lookup_table_operator ? before->lineage
                                              : op->inner                            ? 0
                                                                                     : before->sieve);
        facets[FACET_FORM] = iso_word_mix(facets[FACET_FORM], input->from->updating);
    }
    for (int part = 0; part < KEPT_PARTS; part++) {
        entry->parts[part] = kept.parts[part];
        for (size_t v = 0; v < kept.parts[part].count; v++)
            entry->is.hints[HINT_KEPT] += kept.parts[part].items[v].meaning;
    }
    entry->is.stamped = op->ttl > 0;
}

static void describe_sink(ManifestEntry *entry, const SinkOperator *sink)
{
    entry->is.facets[FACET_FORM] = sink->endpoint.overwrites;
    entry->is.shape = sink->base.node->sieve;
    for (size_t c = FIRST_COLUMN; c < sink->base.columns.count; c++)
        entry->is.shape = iso_digest_text(entry->is.shape + sink->base.columns.items[c].meaning,
                                          sink->base.columns.items[c].name);
}

static ManifestEntry *add_entry(Manifest *manifest, const Operator *op, EntryRole role, const char *kind,
                                const char *name)
{
    ManifestEntry entry = {.kind = kind, .place = op->place, .name = name ? name : "", .op = op};

    entry.is.role = role;
    entry.is.facets[FACET_INPUT] = iso_digest_text(0, entry.name);
    entry.is.hints[HINT_LINEAGE] = op->node->lineage;
    entry.is.rereads = rereads(op);
    ISO_APPEND(*manifest, entry);
    return &manifest->items[manifest->count - 1];
}

Manifest iso_manifest_of(const IsoPlan *plan, bool discards)
{
    Manifest manifest = {0};
    const uint64_t *sinks = find_sinks(plan);

    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        const SinkOperator *sink = discards ? NULL : as_sink(op);
        const TableReader *reader =
            op->type == &iso_source_operator ? ((const SourceOperator *)op)->reader : NULL;

        if (reader)
            add_entry(&manifest, op, ENTRY_SOURCE, reader->connector->name, reader->endpoint.name);
        if (iso_operator_has_state(op))
            describe_state(add_entry(&manifest, op, ENTRY_STATE, op->type->name, NULL), op);
        if (sink && sink->connector->open)
            describe_sink(add_entry(&manifest, op, ENTRY_SINK, sink->connector->name, sink->endpoint.name),
                          sink);
    }
    for (size_t i = 0; i < manifest.count; i++)
        manifest.items[i].is.hints[HINT_SINKS] = sinks[manifest.items[i].op->id];
    return manifest;
}

static void put_string(Buffer *out, const char *text)
{
    iso_put_text(out, (Text){text, text ? strlen(text) : 0});
}

static const char *get_string(Reader *reader)
{
    Text text = iso_get_text(reader);

    return iso_format("%.*s", (int)text.length, text.bytes);
}

void iso_manifest_write(const Manifest *manifest, Buffer *out)
{
    for (size_t i = 0; i < manifest->count; i++) {
        const ManifestEntry *entry = &manifest->items[i];

        iso_buffer_append(out, &entry->is, sizeof entry->is);
        put_string(out, entry->kind);
        put_string(out, entry->place);
        put_string(out, entry->name);
        for (const KeptValues *part = entry->parts; part < entry->parts + KEPT_PARTS; part++) {
            iso_put(out, part->count);
            for (size_t v = 0; v < part->count; v++) {
                iso_put(out, part->items[v].meaning);
                iso_put(out, part->items[v].encoding);
            }
        }
    }
}

Manifest iso_manifest_read(Reader reader)
{
    Manifest manifest = {0};

    while (!iso_reader_done(&reader)) {
        ManifestEntry entry = {0};

        memcpy(&entry.is, iso_get_words(&reader, sizeof entry.is / sizeof(uint64_t)), sizeof entry.is);
        entry.kind = get_string(&reader);
        entry.place = get_string(&reader);
        entry.name = get_string(&reader);
        for (KeptValues *part = entry.parts; part < entry.parts + KEPT_PARTS; part++) {
            for (uint64_t count = iso_get(&reader); count > 0; count--) {
                const uint64_t *words = iso_get_words(&reader, 2);

                ISO_APPEND(*part, (KeptValue){words[0], .encoding = words[1]});
            }
        }
        ISO_APPEND(manifest, entry);
    }
    return manifest;
}
