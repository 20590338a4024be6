/* Hashes rows a column at a time. */
#pragma once

#include "value/batch.h"

/* Mixes each row's value into its hash. Strings are hashed with `seed` first.
 * Digests are made of this with a seed of 0, and checkpoints and baselines hold digests. */
void iso_vector_hash(Vector vector, Type type, int count, uint64_t seed, uint64_t *hashes);
