/* What two results must share for their times, or their answers, to be comparable. */
#pragma once

#include "harness/core/json.h"

/* A result's JSON, with the environment of the run that measured it. */
typedef struct {
    json_object *entry, *environment;
} Measured;

/* Each is a set of facts in which two results must agree. */
typedef enum {
    SAME_WORK = 1,     /* their times are comparable */
    SAME_ANSWER = 2,   /* they must give the same rows */
    SAME_SETUP = 4,    /* a run that measures one could have measured the other, given its query and system */
    SAME_BUT_SIZE = 8, /* they are points on one curve of growth */
    SAME_CATALOG = 16, /* both runs took the suite's queries, or both a user's */
} Likeness;

bool assay_identity_alike(Measured a, Measured b, Likeness likeness);

/* Equal for two results exactly when they are alike, so that many can be matched through a table. */
typedef struct {
    char text[17];
} IdentityKey;
IdentityKey assay_identity_key(Measured measured, Likeness likeness);

/* "threads: 2, now 4; seed: 1, now 7", for the caller to free. Empty if they are the same work. */
char *assay_identity_differences(Measured before, Measured now);

/* The same for the hardware, the system, and the versions that both environments name. */
char *assay_identity_machine_differences(json_object *before, json_object *now);

/* The result in a run file that is the same work; its `entry` is NULL if there is none. */
Measured assay_identity_find(json_object *file, Measured wanted);
Measured assay_identity_at(json_object *file, size_t index);
