/* CCSDS Orbit Mean-Elements Messages, as CSV, as JSON and as keywords. Each reader moves `*text` to NULL. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

bool assay_omm_recognise_csv(const char *text);
bool assay_omm_read_csv(char **text, Readings *readings, Error *error);

/* An array of objects, or one object after another. */
bool assay_omm_recognise_json(const char *text);
bool assay_omm_read_json(char **text, Readings *readings, Error *error);

bool assay_omm_recognise_keywords(const char *text);
bool assay_omm_read_keywords(char **text, Readings *readings, Error *error);
