/* The inertial frames, and the Earth's orientation in them. */
#pragma once

#include "frames/eop.h"
#include "kernels/rotation.h"

#define ECEF_SRID 4978

/* The two theories of the Earth's rotation that the frames rest on. */
typedef enum EcefModel {
    ECEF_MODEL_IAU2006,
    ECEF_MODEL_GMST82,
    ECEF_MODELS
} EcefModel;

typedef struct EcefFrame {
    const char *name;
    int srid;
    EcefModel model;
    bool biased; /* differs from its model's frame by the frame bias */
} EcefFrame;

/* A constant rotation before or after the spin. */
typedef struct EcefMatrix {
    bool needed; /* false for the identity, which must be skipped to give the same bits everywhere */
    double row[3][3];
} EcefMatrix;

/* One direction of a conversion: `before`, the spin of the model, then `after`. */
typedef struct EcefConversion {
    int way; /* of ecef_spin */
    int from_srid, to_srid;
    double turns_per_second;
    EcefMatrix before, after;

    /* The day that was last applied, and the view of the series that it rests on; 0 before the first. */
    EcefDay day;
    int64_t day_number;
    uint64_t view;
} EcefConversion;

/* The first is the default. */
extern const EcefFrame ecef_frames[];

/* The frame of that name, in any case, or NULL. One with ECEF_SRID is the Earth-fixed frame itself. */
const EcefFrame *ecef_frame_find(const char *name, size_t length);

/* Beside ECEF_SPIN_INVERSE, this tells the SQL functions apart: those that may read the series. */
#define ECEF_FORM_BY_SERIES 256

/* What a call passes for a value that it leaves to the series: a NaN that no arithmetic or input gives. */
#define ECEF_FROM_SERIES INT64CONST(0x7FF8000049455253)

/* Sets those values to zero, and returns their bits of a way to spin. */
int ecef_take_from_series(EcefEop *given);

/* The polar motion that is given, in arcseconds, is applied beside what `way` takes from the series. */
void ecef_conversion_init(EcefConversion *conversion, const EcefFrame *frame, int way, double xp, double yp);

EcefVector ecef_conversion_apply(EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1);

/* How fast the conversion of a point that stands still moves, in metres a second. It follows the call above.
 */
EcefVector ecef_conversion_rate(const EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1);

EcefDay ecef_day_get(int way, int64_t day_number);

/* The same for a day on which some row lies, with a warning if the series has nothing for it. */
EcefDay ecef_day_use(int way, int64_t day_number);
