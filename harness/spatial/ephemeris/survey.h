/* One pass over an ephemeris, which learns what its table will hold. */
#pragma once

#include "harness/spatial/ephemeris/ephemeris.h"

/* Starts zeroed. */
typedef struct {
    int64_t rows;
    Position first, last;
    uint64_t
        digest; /* of the rows, so a file that is renamed, zipped or saved another way is still the same */
    int32_t objects[ORBIT_CLASSES];
    int32_t *ids; /* in order */
    Lapse *lapses;
} Survey;

void assay_survey_take(Survey *survey, Ephemeris *ephemeris);
/* Says what was read, and warns of all that was left out or is in doubt. */
void assay_survey_tell(const Survey *survey, const Ephemeris *ephemeris, int files);
void assay_survey_free(Survey *survey);
