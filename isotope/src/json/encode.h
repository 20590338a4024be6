/* Writes rows as JSON objects, spelled as Flink's JSON format spells them. */
#pragma once

#include "base/buffer.h"
#include "value/batch.h"

/* The first key of a row that takes back an earlier one. */
#define JSON_RETRACT_KEY "_retract"

typedef struct JsonEncoder JsonEncoder;

/* One per thread. Keys come in the order in which they are added. */
JsonEncoder *iso_encoder_new(void);
void iso_encoder_add(JsonEncoder *encoder, const char *name, Type type, int column);

/* Appends one object and a line feed. */
void iso_encoder_write(JsonEncoder *encoder, const Batch *batch, int row, bool retraction, Buffer *out);
