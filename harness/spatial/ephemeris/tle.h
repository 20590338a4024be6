/* Two-line element sets, with or without a line that names each. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

bool assay_tle_recognise(const char *text);
/* Cuts `*text` into lines, and moves it to NULL. */
bool assay_tle_read(char **text, Readings *readings, Error *error);
