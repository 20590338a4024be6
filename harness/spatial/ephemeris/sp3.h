/* SP3, the format of precise orbits, in its versions a to d. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

bool assay_sp3_recognise(const char *text);

/* Cuts `text` into lines. */
bool assay_sp3_read(char *text, Readings *readings, Error *error);
