/*
 * A virtual CPU runs at two thirds of its speed whenever a neighbour shares its core, which may be most of
 * the time. So a baseline learns how its query's time follows the yardstick's, and every sample is levelled
 * by that. A sample is set aside for the readings around it, never for its own time, so the choice has no
 * bias.
 */
#include "harness/gate/pace.h"

#include <math.h>

#define MARGIN 1.08       /* beyond the baseline's range, within which its slope still holds */
#define OUTLIERS 0.03     /* the share of paces that lies outside that range, on each side */
#define MORE_WAITING 0.15 /* than usual, that means another process */
#define NEIGHBOURS 1      /* on each side of a sample, whose readings count for it too */
#define USUAL_SLOPE 0.8   /* of a query that only computes */
/* It counts as much as a slope fitted over paces that differ by a fifth. Over less, noise flattens a fit. */
#define USUAL_WEIGHT (0.2 * 0.2)

/* One reading may slip between another process's time slices, but the mean of several does not. */
static Samples around_each(const Samples *readings, size_t samples)
{
    Samples means = {0};
    for (size_t i = 0; i < samples && i < readings->count; i++) {
        size_t from = i > NEIGHBOURS ? i - NEIGHBOURS : 0, to = i + NEIGHBOURS + 2;
        size_t count = (to < readings->count ? to : readings->count) - from;
        assay_samples_add(&means, assay_samples_mean(&(Samples){readings->values + from, count, count}));
    }
    return means;
}

/* Improves on a slope that has a weight. It goes by the medians of the outer thirds of the range of paces, so
 * that a stray time does not tilt it. */
static void fit_slope(const Samples *times, const Samples *paces, MachinePace *pace)
{
    double third = cbrt(pace->high_us / pace->low_us), cuts[] = {pace->low_us * third, pace->high_us / third};
    double rise = 0, run = 0;
    for (int slow = 0; slow < 2; slow++) {
        Samples their_times = {0}, their_paces = {0};
        for (size_t i = 0; i < paces->count; i++) {
            if (slow ? paces->values[i] >= cuts[1] : paces->values[i] <= cuts[0]) {
                assay_samples_add(&their_times, times->values[i]);
                assay_samples_add(&their_paces, paces->values[i]);
            }
        }
        rise = log(assay_samples_median(&their_times)) - rise;
        run = log(assay_samples_median(&their_paces)) - run;
        assay_samples_free(&their_times);
        assay_samples_free(&their_paces);
    }
    pace->slope = fmin(1, fmax(0, (rise * run + pace->slope * pace->weight) / (run * run + pace->weight)));
    pace->weight += run * run;
}

static double within_range(const MachinePace *baseline, double us)
{
    return fmin(fmax(us, baseline->low_us / MARGIN), baseline->high_us * MARGIN);
}

Choice assay_pace_choose(const Samples *times, const Readings *readings, const MachinePace *baseline,
                         size_t least, double cpu_share)
{
    Samples paces = around_each(&readings->us, times->count),
            waits = around_each(&readings->waiting, times->count);
    Samples kept_paces = {0}, kept_waits = {0};
    Choice choice = {0};
    double most_waiting =
        (baseline ? baseline->waiting : assay_samples_quantile(&waits, 0.25)) + MORE_WAITING;
    for (int strict = 1; strict >= 0 && (strict || choice.times.count < least); strict--) {
        choice.times.count = kept_paces.count = kept_waits.count = 0;
        choice.pace.is_like = strict;
        for (size_t i = 0; i < times->count; i++) {
            double us = i < paces.count ? paces.values[i] : NAN,
                   waiting = i < waits.count ? waits.values[i] : NAN;
            if (strict && !isnan(us) &&
                (waiting > most_waiting || (baseline && within_range(baseline, us) != us)))
                continue;
            assay_samples_add(&choice.times, times->values[i]);
            if (!isnan(us)) {
                assay_samples_add(&kept_paces, us);
                assay_samples_add(&kept_waits, waiting);
            }
        }
    }
    MachinePace *pace = &choice.pace;
    pace->us = assay_samples_median(&kept_paces);
    pace->low_us = assay_samples_quantile(&kept_paces, OUTLIERS);
    pace->high_us = assay_samples_quantile(&kept_paces, 1 - OUTLIERS);
    pace->waiting = assay_samples_median(&kept_waits);
    pace->slope = baseline ? baseline->slope : USUAL_SLOPE * cpu_share;
    pace->weight = baseline ? baseline->weight : USUAL_WEIGHT;
    if (pace->is_like && kept_paces.count)
        fit_slope(&choice.times, &kept_paces, pace);
    const MachinePace *base = baseline ? baseline : pace;
    for (size_t i = 0; i < choice.times.count; i++) {
        bool levels = i < kept_paces.count && base->us > 0;
        double drift = levels ? pow(within_range(base, kept_paces.values[i]) / base->us, pace->slope) : 1;
        assay_samples_add(&choice.levelled, choice.times.values[i] / drift);
    }
    pace->factor = assay_samples_median(&choice.times) / assay_samples_median(&choice.levelled);
    assay_samples_free(&paces);
    assay_samples_free(&waits);
    assay_samples_free(&kept_paces);
    assay_samples_free(&kept_waits);
    return choice;
}

void assay_choice_free(Choice *choice)
{
    assay_samples_free(&choice->times);
    assay_samples_free(&choice->levelled);
}

bool assay_pace_is_busier(const MachinePace *pace, const MachinePace *baseline)
{
    return !pace->is_like && (pace->us > baseline->us || pace->waiting > baseline->waiting + MORE_WAITING);
}

MachinePace assay_pace_read(json_object *entry)
{
    json_object *stored = assay_json_object(entry, "yardstick");
    return (MachinePace){
        assay_json_number(stored, "us"),      assay_json_number(stored, "low_us"),
        assay_json_number(stored, "high_us"), assay_json_number(stored, "waiting"),
        assay_json_number(stored, "slope"),   assay_json_number(stored, "weight"),
        assay_json_number(stored, "factor"),  !stored || assay_json_flag(stored, "like_baseline")};
}

void assay_pace_write(const MachinePace *pace, json_object *entry)
{
    if (isnan(pace->us))
        return;
    json_object *stored = assay_json_child(entry, "yardstick");
    assay_json_set_number(stored, "us", pace->us);
    assay_json_set_number(stored, "low_us", pace->low_us);
    assay_json_set_number(stored, "high_us", pace->high_us);
    assay_json_set_number(stored, "waiting", pace->waiting);
    assay_json_set_number(stored, "slope", pace->slope);
    assay_json_set_number(stored, "weight", pace->weight);
    assay_json_set_number(stored, "factor", pace->factor);
    assay_json_set_bool(stored, "like_baseline", pace->is_like);
}
