/* Judges a result against its entry in the baseline. */
#include "harness/gate/verdict.h"

#include "harness/core/table.h"
#include "harness/gate/pace.h"

#include <math.h>
#include <string.h>

/* Times are stored to nine digits, and one that is exactly at the limit passes. */
#define ROUNDING 1e-8
#define NOTABLE_CORRECTION 0.03

const char *assay_verdict_name(Verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_NEW] = "new",           [VERDICT_EXEMPT] = "not gated",      [VERDICT_PASSED] = "passed",
        [VERDICT_BUSY] = "machine busy", [VERDICT_REGRESSED] = "REGRESSED",   [VERDICT_WRONG] = "FAILED",
        [VERDICT_MISSING] = "MISSING",   [VERDICT_OTHER_PATH] = "OTHER PATH",
    };
    return names[verdict];
}

/* How far off the median of these samples may be, as a fraction of it. */
static double doubt_of(json_object *array, size_t *count)
{
    Samples samples = assay_samples_from_json(array);
    Range range = assay_samples_median_range(&samples);
    double doubt = (range.high - range.low) / 2 / assay_samples_median(&samples);
    *count = samples.count;
    assay_samples_free(&samples);
    return isfinite(doubt) ? doubt : 0;
}

static void weigh(const Gate *gate, Finding *finding, double correction, json_object *samples_before,
                  json_object *samples_now)
{
    double limit = assay_gate_limit(gate, finding->baseline_ms * correction);
    finding->verdict = finding->actual_ms <= limit * (1 + ROUNDING) ? VERDICT_PASSED : VERDICT_REGRESSED;
    size_t ignored;
    double doubt = hypot(doubt_of(samples_before, &ignored), doubt_of(samples_now, &finding->samples));
    finding->noisy = fabs(finding->actual_ms / limit - 1) < doubt;
    if (finding->noisy)
        snprintf(finding->note, sizeof finding->note, "too noisy to judge: ±%.0f%%", 100 * doubt);
}

/* What the baseline's time is multiplied by, to give what it would have been at the check's pace. */
static double correction_of(json_object *before, json_object *now)
{
    double correction = assay_pace_read(now).factor / assay_pace_read(before).factor;
    return correction > 0 ? correction : 1;
}

/* A slower machine may feign a regression, and a faster one may hide it. Threads that wait for each other
 * lose more to a busy machine than the yardstick does, so only a far greater slowdown is the system's own,
 * and none of a latency is. */
static void allow_for_machine(const Gate *gate, Finding *finding, json_object *before, json_object *now,
                              bool is_latency)
{
    MachinePace pace = assay_pace_read(now), baseline = assay_pace_read(before);
    double drift = pace.us / baseline.us, correction = is_latency ? 1 : correction_of(before, now);
    bool is_busier = assay_pace_is_busier(&pace, &baseline);
    double most = is_latency ? INFINITY : 2 * pow(fmax(1, pace.us / baseline.low_us), 2);
    if (finding->verdict == VERDICT_REGRESSED && is_busier &&
        finding->actual_ms <= assay_gate_limit(gate, finding->baseline_ms * most))
        finding->verdict = VERDICT_BUSY;
    finding->noisy = finding->verdict != VERDICT_BUSY &&
                     (finding->noisy || (finding->verdict == VERDICT_PASSED && !pace.is_like && !is_busier));
    if (!pace.is_like)
        snprintf(finding->note, sizeof finding->note,
                 "the machine is %s than for the baseline: its own times moved by %s",
                 is_busier ? "busier" : "faster", assay_figure_change(drift - 1).text);
    else if (!finding->noisy && fabs(correction - 1) > NOTABLE_CORRECTION)
        snprintf(finding->note, sizeof finding->note,
                 "at the baseline's pace of the machine, the change is %s",
                 assay_figure_change(finding->actual_ms / finding->baseline_ms / correction - 1).text);
}

static Finding settled(Finding finding, Verdict verdict, const char *reason)
{
    finding.verdict = verdict;
    if (reason)
        snprintf(finding.note, sizeof finding.note, "%.*s", (int)strcspn(reason, "\n"), reason);
    return finding;
}

Finding assay_verdict_on_median(const Gate *gate, json_object *before, json_object *now)
{
    Finding finding = {.measure = "median",
                       .baseline_ms = assay_json_number(before, "median_ms"),
                       .actual_ms = assay_json_number(now, "median_ms")};
    if (assay_json_is(now, "status", "FAILED"))
        return settled(finding, VERDICT_WRONG, assay_json_text(now, "reason"));
    if (gate->exempt && assay_json_is(now, "system", gate->exempt))
        return settled(finding, VERDICT_EXEMPT, NULL);
    if (!before)
        return settled(finding, VERDICT_NEW, "not in the baseline");
    if (isnan(finding.actual_ms))
        return settled(finding, VERDICT_MISSING, assay_json_text(now, "reason"));
    const char *path = assay_json_text(before, "path");
    if (path && !assay_json_is(now, "path", path)) {
        const char *taken = assay_json_text(now, "path");
        OWNED char *reason = assay_format("it took the path %s, not %s", taken ? taken : "none", path);
        return settled(finding, VERDICT_OTHER_PATH, reason);
    }

    weigh(gate, &finding, correction_of(before, now), json_object_object_get(before, "samples_ms"),
          json_object_object_get(now, "samples_ms"));
    allow_for_machine(gate, &finding, before, now, false);
    return finding;
}

bool assay_verdict_on_latency(const Gate *gate, json_object *before, json_object *now, Finding *finding)
{
    json_object *live_before = assay_json_object(before, "live"), *live = assay_json_object(now, "live");
    *finding = (Finding){.measure = "p99",
                         .baseline_ms = assay_metric_get(before, METRIC_P99),
                         .actual_ms = assay_metric_get(now, METRIC_P99)};
    bool dropped =
        !live && live_before && !isnan(finding->baseline_ms) && !isnan(assay_json_number(now, "median_ms"));
    if (!(live || dropped) || !before || (gate->exempt && assay_json_is(now, "system", gate->exempt)))
        return false;
    if (dropped)
        *finding = gate->skips_latency ? settled(*finding, VERDICT_EXEMPT, "--skip latency")
                                       : settled(*finding, VERDICT_MISSING, "it did not run live");
    else if (isnan(finding->baseline_ms))
        *finding = settled(*finding, VERDICT_NEW, "the baseline has no p99");
    else if (assay_json_number(live, "rate") != assay_json_number(live_before, "rate"))
        *finding = settled(*finding, VERDICT_NEW, "the baseline's live run had another rate");
    else if (isnan(finding->actual_ms))
        *finding = settled(*finding, VERDICT_MISSING, assay_json_text(live, "note"));
    else
        weigh(gate, finding, 1, json_object_object_get(live_before, "p99_samples_ms"),
              json_object_object_get(live, "p99_samples_ms"));
    allow_for_machine(gate, finding, before, now, true);
    return true;
}

bool assay_verdict_on_load(const Gate *gate, json_object *before, json_object *now,
                           const LoadMeasure *measure, Finding *finding)
{
    *finding = (Finding){.measure = measure->name,
                         .baseline_ms = assay_load_time(measure, before),
                         .actual_ms = assay_load_time(measure, now)};
    if (isnan(finding->baseline_ms) || !assay_json_object(now, "load") ||
        (gate->exempt && assay_json_is(now, "system", gate->exempt)))
        return false;
    if (isnan(finding->actual_ms))
        *finding = settled(*finding, VERDICT_EXEMPT, "too few queries ran");
    else
        weigh(gate, finding, 1, assay_load_samples(measure, before), assay_load_samples(measure, now));
    allow_for_machine(gate, finding, before, now, measure->per == 0);
    return true;
}
