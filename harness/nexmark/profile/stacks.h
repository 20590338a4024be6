/* Where an engine spent its time: call stacks with weights, and the share of each kind of work in them. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/memory.h"

typedef enum {
    WORK_READING,
    WORK_DECODING,
    WORK_OPERATORS,
    WORK_STATE,
    WORK_OUTPUT,
    WORK_GC,
    WORK_OTHER,
    WORK_COUNT,
} Work;

extern const char *const assay_work_names[WORK_COUNT];

/* A frame takes the first rule whose shell pattern it matches. A table of them ends with a zeroed row. */
typedef struct {
    const char *pattern;
    Work work;
} WorkRule;

extern const WorkRule assay_isotope_work[], assay_flink_work[];

typedef struct {
    const WorkRule *rules;
    json_object *stacks; /* from "outer;inner;innermost" to microseconds of CPU time */
} Profile;

void assay_profile_add(Profile *profile, const char *stack, int64_t microseconds);

/* Adds a file of folded stacks, with a stack, a space and its weight on each line. */
bool assay_profile_load(Profile *profile, const char *path, Error *error);
bool assay_profile_save(const Profile *profile, const char *path, Error *error);
void assay_profile_free(Profile *profile);

/* A stack's work is that of its innermost frame with a rule, so a library's time goes to its caller. */
Work assay_frame_work(const Profile *profile, const char *frame, Work callers);

/* Gives the total time, and sets each kind's fraction of it. */
int64_t assay_profile_shares(const Profile *profile, double shares[WORK_COUNT]);

/* Writes a flame graph, as SVG, coloured by the kind of work. */
bool assay_profile_draw(const Profile *profile, const char *title, const char *path, Error *error);
