/* Decodes one column of one of TimescaleDB's compressed batches. */
#pragma once

#include "postgres.h"

#include "catalog/pg_attribute.h"

/*
 * Fills `rows` values and nulls from a detoasted value, into which they may point. Returns false if it does
 * not know the encoding, or if the value is not what that encoding would write.
 */
bool ecef_codec_decode(const struct varlena *compressed, Form_pg_attribute attribute, uint32 rows,
                       Datum *values, bool *nulls);
