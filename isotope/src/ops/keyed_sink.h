/* Stands in front of a sink with `keyBy` whose updates may come from any thread, or share a key. A compacted
 * topic keeps a key's last message, so that must be a live row for as long as the key has one. Each round
 * writes its retractions, then its inserts; a key that lost one of several rows retracts and inserts another
 * again. A table of upserts gets only each changed key's newest row. */
#pragma once

#include "ops/operator.h"

extern const OperatorType iso_keyed_sink_operator;
