/* Digests of verified answers. The harness computes them from the rows, so no engine's build changes one. */
#include "harness/gate/gate.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* Raise it when the same rows get another digest. Those of other versions are then passed over. */
#define DIGEST_VERSION "1:"

char *assay_answer_digest(const RowSet *answer)
{
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < assay_rows_distinct(answer); i++) {
        const Row *row = assay_rows_at(answer, i);
        /* A fingerprint is a sum over cells. Unless it is hashed again, rows could swap cells unseen. */
        XXH128_hash_t hash = XXH3_128bits(&row->fingerprint, sizeof row->fingerprint);
        low += hash.low64 * (uint64_t)row->count;
        high += hash.high64 * (uint64_t)row->count;
    }
    return assay_format(DIGEST_VERSION "%016" PRIx64 "%016" PRIx64, high, low);
}

static void judge(const Gate *gate, Result *result, const RowSet *answer, const char *digest)
{
    json_object *stored = assay_gate_counterpart(gate, result, SAME_ANSWER).entry;
    const char *expected = assay_json_text(stored, "answer_digest");
    if (!expected || strncmp(expected, DIGEST_VERSION, strlen(DIGEST_VERSION)) != 0)
        return;
    if (strcmp(expected, digest) == 0) {
        assay_result_judge(result, STATUS_OK, NULL);
        return;
    }
    OWNED char *reason = assay_format("its answer (%" PRId64
                                      " rows) is not the verified one in the baseline (%.0f rows); run the "
                                      "reference too, to see the first divergent row",
                                      assay_rows_total(answer), assay_json_number(stored, "rows_out"));
    assay_result_judge(result, STATUS_FAILED, reason);
}

void assay_gate_vouch(const Gate *gate, Result *result, const RowSet *answer)
{
    OWNED char *digest = assay_answer_digest(answer);
    if (result->status == STATUS_UNVERIFIED)
        judge(gate, result, answer, digest);
    if (result->status == STATUS_OK)
        assay_json_set_text(result->fields, "answer_digest", digest);
}
