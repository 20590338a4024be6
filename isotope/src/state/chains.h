/* Where each chain of a JoinStore starts: an open-addressed table from a key's hash to the position of its
 * newest row. A chain has the rows of one hash alone, so a probe touches no row of another key, and growing
 * touches no row at all. Zero is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where a chain ends. It lies before every log, and is not zero, which marks a free slot. */
#define CHAIN_END 1

typedef struct {
    uint32_t hash, newest;
} Chain;

typedef struct {
    Chain *slots;
    uint32_t mask;
    size_t room; /* for so many more */
} Chains;

/* The hash's slot, or the free one where it belongs. There must be slots. */
static inline Chain *iso_chains_seek(const Chains *chains, uint32_t hash)
{
    uint32_t at = hash & chains->mask;
    while (chains->slots[at].hash != hash && chains->slots[at].newest)
        at = (at + 1) & chains->mask;
    return &chains->slots[at];
}

/* Makes room, and forgets the chains whose rows all lie before `oldest`. */
void iso_chains_rebuild(Chains *chains, uint32_t oldest);
