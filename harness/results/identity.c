/* The facts that make up a piece of work. Whatever changes the work, or its answer, needs a row here. */
#include "harness/results/identity.h"

#include "harness/core/memory.h"
#include "harness/results/run_file.h"

#include <inttypes.h>
#include <stdio.h>

#define SIZE (SAME_WORK | SAME_ANSWER | SAME_SETUP)
#define ALL (SIZE | SAME_BUT_SIZE)
#define HOW (SAME_WORK | SAME_SETUP | SAME_BUT_SIZE) /* changes the time, and not the answer */
#define WHO (SAME_WORK | SAME_BUT_SIZE)              /* the same, and may differ within one run */

typedef struct {
    const char *name;
    bool is_setting; /* in the environment's "settings", not in the result */
    int likenesses;
} Fact;

static const Fact facts[] = {
    {"suite", false, ALL},
    {"query", false, SAME_WORK | SAME_ANSWER | SAME_BUT_SIZE},
    {"system", false, WHO},
    {"seed", true, ALL},
    {"own_queries", true, SAME_CATALOG},

    {"params", false, SAME_WORK | SAME_ANSWER | SAME_BUT_SIZE},
    {"data_digest", false, SAME_WORK | SAME_ANSWER},
    {"namesake", false, SAME_WORK | SAME_ANSWER | SAME_BUT_SIZE},
    {"sql", true, HOW},
    {"threads", false, HOW},
    {"source", false, HOW},
    {"sink", false, WHO},
    {"flink_heap", false, SAME_WORK},
    {"events", true, SIZE},
    {"rate", true, ALL},
    {"mix", true, ALL},
    {"disorder_ms", true, ALL},
    {"watermark_ms", true, ALL},
    {"partitions", true, HOW},
    {"kafka_compression", true, HOW},
    {"input_digest", true, SIZE},

    {"parameters", false, SAME_WORK | SAME_ANSWER},
    {"size", false, SIZE},
    {"compressed", false, HOW},
    {"orbit", true, ALL},
    {"objects", true, ALL},
    {"timespan_ms", true, ALL},
    {"clients", true, HOW},
    {"ingest", true, HOW},
    {"index", true, HOW},
    {"template_digest", false, SAME_WORK | SAME_ANSWER},
    {"table", true, ALL},
    {"columns", true, ALL},
    {"from", true, ALL},
    {"to", true, ALL},
    {"gpu_pattern", true, HOW},
    {"gpu_settings", true, HOW},
    {"cpu_settings", true, HOW},
};

static json_object *value_of(Measured measured, const Fact *fact)
{
    return json_object_object_get(
        fact->is_setting ? assay_json_object(measured.environment, "settings") : measured.entry, fact->name);
}

bool assay_identity_alike(Measured a, Measured b, Likeness likeness)
{
    for (const Fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
        if (fact->likenesses & likeness && !json_object_equal(value_of(a, fact), value_of(b, fact)))
            return false;
    return true;
}

IdentityKey assay_identity_key(Measured measured, Likeness likeness)
{
    uint64_t hash = 0;
    for (const Fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
        if (fact->likenesses & likeness)
            hash = assay_json_hash(value_of(measured, fact), hash);
    IdentityKey key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64, hash);
    return key;
}

static void note_difference(Buffer *out, const char *name, json_object *before, json_object *now)
{
    if (!json_object_equal(before, now))
        assay_buffer_print(out, "%s%s: %s, now %s", out->length ? "; " : "", name,
                           before ? json_object_get_string(before) : "none",
                           now ? json_object_get_string(now) : "none");
}

char *assay_identity_differences(Measured before, Measured now)
{
    Buffer out = {0};
    for (const Fact *fact = facts; fact < facts + COUNT_OF(facts); fact++)
        if (fact->likenesses & SAME_WORK)
            note_difference(&out, fact->name, value_of(before, fact), value_of(now, fact));
    return assay_buffer_take(&out);
}

char *assay_identity_machine_differences(json_object *before, json_object *now)
{
    static const char *const names[] = {"cpu",          "cores", "memory_bytes", "memory_limit_bytes",
                                        "architecture", "os",    "kernel"};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        note_difference(&out, names[i], json_object_object_get(before, names[i]),
                        json_object_object_get(now, names[i]));
    json_object *versions = assay_json_object(before, "versions");
    if (versions) {
        json_object_object_foreach (versions, name, version) {
            json_object *current = json_object_object_get(assay_json_object(now, "versions"), name);
            if (version && current)
                note_difference(&out, name, version, current);
        }
    }
    return assay_buffer_take(&out);
}

Measured assay_identity_at(json_object *file, size_t index)
{
    json_object *entry = assay_run_file_entry(file, index);
    return (Measured){entry, assay_run_file_environment(file, entry)};
}

Measured assay_identity_find(json_object *file, Measured wanted)
{
    for (size_t i = 0; i < assay_run_file_count(file); i++)
        if (assay_identity_alike(assay_identity_at(file, i), wanted, SAME_WORK))
            return assay_identity_at(file, i);
    return (Measured){0};
}
