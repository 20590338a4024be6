/* What the executor may ask of the SQL frame functions. */
#pragma once

#include "postgres.h"

#include "fmgr.h"

/* Whether this call of one of them, with a POINT Z and no NULL, would raise no error. */
bool ecef_conversion_accepts(FunctionCallInfo fcinfo);
