/* Writes rows as JSON objects, spelled as Flink's JSON format spells them. */
#pragma once

#include "json/settings.h"

/* The first key of a row that takes back an earlier one. */
#define JSON_RETRACT_KEY "_retract"

/* `columns` says where each field is in the batches. */
Encoder *iso_json_encoder(JsonSettings settings, const TypeChild *fields, int count, const int *columns);
