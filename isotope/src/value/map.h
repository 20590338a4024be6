/* Makes a MAP as Flink does, in a Java HashMap. */
#pragma once

#include "value/type.h"

/* `items` are `count` keys and values in turn. Of equal keys the last value counts. The entries stand in the
 * order of a HashMap's buckets, which MAP_KEYS and a CAST to STRING show. */
Text iso_map_pack(Type type, const Value *items, size_t count, Arena *arena);

/* The same for a HashMap whose keys are Java's own strings, and that was made for this many entries. */
Text iso_map_pack_java_strings(Type type, const Value *items, size_t count, Arena *arena);

uint32_t iso_java_string_hash(Text text);
