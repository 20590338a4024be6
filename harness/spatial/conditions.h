/* What a spatial run records of its options and its server. */
#pragma once

#include "harness/runner/suite.h"
#include "harness/spatial/session.h"
#include "harness/spatial/source.h"

/* Also prints the server's versions and the settings that bear on speed. */
bool assay_conditions_record(Run *run, const Source *source, const SessionSpec *session, Error *error);
