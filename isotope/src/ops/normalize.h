/* Turns upserts into a changelog. A row replaces the one that its key had, which is first taken back; a
 * retraction takes back the key's row, whatever else it holds. */
#pragma once

#include "ops/operator.h"

extern const OperatorType iso_normalize_operator;
