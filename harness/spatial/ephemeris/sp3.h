/* SP3, the format of precise orbits: its first version, which has no letter, and a to d. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

bool assay_sp3_recognise(const char *text);

/* Cuts `*text` into lines, and moves it to the header of another file that follows, or to NULL. */
bool assay_sp3_read(char **text, Readings *readings, Error *error);
