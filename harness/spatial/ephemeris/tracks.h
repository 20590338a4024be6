/* From the readings of all files to one table of positions. */
#pragma once

#include "harness/spatial/ephemeris/ephemeris.h"

/* The readings, of which there is at least one, are in metres and UTC. They are left in another order. */
bool assay_tracks_gather(Ephemeris *ephemeris, Readings *readings, Error *error);
