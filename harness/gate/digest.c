/* Digests of verified answers. The harness computes them from the rows, so no engine's build changes one. */
#include "harness/gate/gate.h"

#include <inttypes.h>
#include <string.h>

/* Raise it when the same rows get another digest. Those of other versions are then passed over. */
#define DIGEST_VERSION "1:"

char *assay_answer_digest(Fingerprint sum)
{
    return assay_format(DIGEST_VERSION "%016" PRIx64 "%016" PRIx64, sum.high, sum.low);
}

static void judge(const Gate *gate, Result *result, const Answer *answer, const char *digest)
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
                                      assay_answer_total(answer), assay_json_number(stored, "rows_out"));
    assay_result_judge(result, STATUS_FAILED, reason);
}

void assay_gate_vouch(const Gate *gate, Result *result, const Answer *answer)
{
    OWNED char *digest = assay_answer_digest(assay_answer_sum(answer));
    if (result->status == STATUS_UNVERIFIED)
        judge(gate, result, answer, digest);
    if (result->status == STATUS_OK)
        assay_json_set_text(result->fields, "answer_digest", digest);
}
