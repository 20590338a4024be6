/* Makes a MAP as Flink does, in a Java HashMap. */
#pragma once

#include "value/type.h"

/* `items` are `count` keys and values in turn. Of equal keys the last value counts. The entries stand in the
 * order of a HashMap's buckets, which MAP_KEYS and a CAST to STRING show. */
Text iso_map_pack(Type type, const Value *items, size_t count, Arena *arena);
