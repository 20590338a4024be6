/* How fast the machine was while a query was sampled, and how far the query's time follows that. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/samples.h"

/* All are NaN if it was not measured. */
typedef struct {
    double us, low_us, high_us; /* the yardstick's median, and the range that it kept to */
    double waiting;
    double slope;  /* a query's time goes as the yardstick's to this power */
    double weight; /* of what the slope rests on */
    double factor; /* the median of its times, over what that would be at the baseline's `us` */
    bool is_like;  /* the machine was in a state that the baseline has seen */
} MachinePace;

/* The yardstick before each sample, and after the last. */
typedef struct {
    Samples us, waiting;
} Readings;

/* The samples that count. */
typedef struct {
    Samples times;
    Samples levelled; /* the same at the baseline's pace */
    MachinePace pace;
} Choice;

/*
 * Takes those from states that the baseline has seen, or all if they are fewer than `least`. With no
 * `baseline`, this is one, and `cpu_share` says how much of its time the query computes.
 */
Choice assay_pace_choose(const Samples *times, const Readings *readings, const MachinePace *baseline,
                         size_t least, double cpu_share);
void assay_choice_free(Choice *choice);

/* Whether the machine was slower than in any state that the baseline has seen. */
bool assay_pace_is_busier(const MachinePace *pace, const MachinePace *baseline);

/* The field "yardstick" of a result. */
MachinePace assay_pace_read(json_object *entry);
void assay_pace_write(const MachinePace *pace, json_object *entry);
