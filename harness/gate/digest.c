/* Digests of verified answers. The harness computes them from the rows, so no engine's build changes one. */
#include "harness/gate/digest.h"
#include "harness/core/table.h"
#include "harness/gate/float_sums.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Raise it when the same rows get another digest. Those of other versions are then passed over. */
#define DIGEST_VERSION "1:"

char *assay_answer_digest(Fingerprint sum)
{
    return assay_format(DIGEST_VERSION "%016" PRIx64 "%016" PRIx64, sum.high, sum.low);
}

/* An answer, as much as a baseline keeps of it. */
typedef struct {
    const char *digest, *digest_with_floats;
    int64_t rows;
    json_object *float_sums; /* NULL for an exact answer */
    const CompareRules *rules;
} Trace;

static const char *digest_in(json_object *entry, const char *key)
{
    const char *digest = assay_json_text(entry, key);
    return digest && strncmp(digest, DIGEST_VERSION, strlen(DIGEST_VERSION)) == 0 ? digest : NULL;
}

/* The result's own entry comes first, since another may be older than a change to the query. */
static json_object *verified_entry(const Gate *gate, const Result *result)
{
    json_object *own = assay_gate_counterpart(gate, result, SAME_WORK).entry;
    json_object *entry =
        digest_in(own, "answer_digest") ? own : assay_gate_counterpart(gate, result, SAME_ANSWER).entry;
    return digest_in(entry, "answer_digest") ? entry : NULL;
}

/* Why the answer is not the one in the entry, for the caller to free; NULL if it is. */
static char *explain_change(json_object *stored, const char *digest, const Trace *trace)
{
    double rows = fmax(assay_json_number(stored, "rows_out"), assay_json_number(stored, "answer_rows"));
    const char *which = digest_in(stored, "answer_digest") ? "the verified one" : "the one";
    const char *now = assay_json_object(stored, "float_sums") ? trace->digest : trace->digest_with_floats;
    if (digest ? strcmp(digest, now) != 0 : rows >= 0 && rows != (double)trace->rows)
        return assay_format("its answer (%" PRId64 " rows) is not %s in the baseline (%s rows)", trace->rows,
                            which, assay_figure_count(rows).text);
    const char *column =
        assay_float_sums_moved(assay_json_object(stored, "float_sums"), trace->float_sums, trace->rules);
    return column
               ? assay_format("its answer is not %s in the baseline: %s has moved by more than the tolerance",
                              which, column)
               : NULL;
}

/* A check holds every answer to the baseline. A new baseline takes a changed one that was verified again. */
static void judge(const Gate *gate, Result *result, const Trace *trace)
{
    bool checking = gate->settings->checks;
    json_object *verified = verified_entry(gate, result), *own = assay_gate_target(gate, result);
    if (!(verified || own) || !(checking || result->status == STATUS_UNVERIFIED))
        return;
    OWNED char *change = verified ? explain_change(verified, digest_in(verified, "answer_digest"), trace)
                                  : explain_change(own, digest_in(own, "unverified_digest"), trace);
    if (change)
        assay_result_judge(result, STATUS_FAILED, change);
    else if (verified)
        assay_result_judge(result, STATUS_OK, NULL);
}

void assay_gate_vouch(const Gate *gate, Result *result, Answer *answer, const CompareRules *rules)
{
    Fingerprint exact = assay_answer_sum(answer);
    OWNED_JSON *sums =
        assay_answer_float_columns(answer)->count ? assay_float_sums(answer, rules, &exact) : NULL;
    OWNED char *digest = assay_answer_digest(exact);
    OWNED char *with_floats = assay_answer_digest(assay_answer_sum(answer));
    judge(gate, result, &(Trace){digest, with_floats, assay_answer_total(answer), sums, rules});
    if (!assay_result_stands(result))
        return;
    assay_json_set_text(result->fields, result->status == STATUS_OK ? "answer_digest" : "unverified_digest",
                        digest);
    if (sums)
        json_object_object_add(result->fields, "float_sums", json_object_get(sums));
}

bool assay_gate_confirms(const Gate *gate, const Result *result, const Answer *answer)
{
    OWNED char *digest = assay_answer_digest(assay_answer_sum(answer));
    return gate->settings->checks && assay_json_is(verified_entry(gate, result), "answer_digest", digest);
}
