/* Decodes one column of one of TimescaleDB's compressed batches. */
#pragma once

#include "postgres.h"

#include "catalog/pg_attribute.h"

#include "storage/builder.h"

/*
 * Appends the `rows` values of a detoasted list. Returns false, and appends nothing, if it does not know the
 * encoding, or if the list is not what that encoding would write.
 */
bool ecef_codec_decode(const struct varlena *compressed, Form_pg_attribute attribute, uint32 rows,
                       EcefBuilder *builder);
