/* Detoasts the lists of a compressed batch. */
#pragma once

#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* The value in full, with a 4-byte header and on an 8-byte boundary, as its layout assumes. */
const struct varlena *ecef_unpack(Datum stored);
