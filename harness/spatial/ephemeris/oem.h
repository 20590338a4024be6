/* CCSDS Orbit Ephemeris Messages, in their keyword-value notation. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

/* At a message's first line, or at one of its later segments. */
bool assay_oem_recognise(const char *text);
/* Reads one segment. Cuts `*text` into lines, and moves it to the next segment, or to NULL. */
bool assay_oem_read(char **text, Readings *readings, Error *error);
