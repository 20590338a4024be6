/* The frames in which orbits are published, and the turn from each to the Earth-fixed one. */
#pragma once

#include "harness/spatial/ephemeris/eop.h"

typedef enum {
    FRAME_ITRF,
    FRAME_TDR, /* turns with the Earth, about its true pole */
    FRAME_TEME,
    FRAME_TOD,
    FRAME_MOD,
    FRAME_EME2000,
    FRAME_GCRF,
} Frame;

typedef struct {
    double rows[3][3];
} Rotation;

/* Starts zeroed. */
typedef struct {
    EopSeries series;
    struct Knot *knots; /* precession and nutation, remembered */
} Earth;

/* By any of its names, in any case. The error lists them. */
bool assay_frame_find(const char *name, Frame *frame, Error *error);
const char *assay_frame_name(Frame frame);

Rotation assay_earth_rotation(Earth *earth, Frame frame, Clock utc);
void assay_rotation_apply(const Rotation *rotation, double xyz[3]);
void assay_earth_free(Earth *earth);
