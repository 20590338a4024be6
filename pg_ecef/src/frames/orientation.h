/* The inertial frames, and the Earth's orientation in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernels/rotation.h"

#define ECEF_SRID 4978
#define ECEF_MAX_DUT1 86400.0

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
    EcefModel model;
    bool inverse;
    int from_srid, to_srid;
    double turns_per_second;
    EcefMatrix before, after;
} EcefConversion;

/* The frame of that name, in any case, or NULL. */
const EcefFrame *ecef_frame_find(const char *name, size_t length);

/* Polar motion is in arcseconds. */
void ecef_conversion_init(EcefConversion *conversion, const EcefFrame *frame, bool inverse, double xp,
                          double yp);

EcefVector ecef_conversion_apply(const EcefConversion *conversion, EcefVector v, int64_t epoch, double dut1);

/* The result stays valid until the next call. */
const EcefDay *ecef_day_get(EcefModel model, int64_t day_number);
