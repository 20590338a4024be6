/* Sizes the table of a join's chains. */
#include "state/chains.h"

#include "base/heap.h"

#define FEWEST_SLOTS 64

void iso_chains_rebuild(Chains *chains, uint32_t oldest)
{
    Chain *old = chains->slots;
    size_t count = 0, slots = FEWEST_SLOTS;

    for (size_t at = 0; old && at <= chains->mask; at++) {
        Chain chain = old[count] = old[at];
        count += chain.newest >= oldest;
    }
    while (slots < 4 * count)
        slots *= 2;

    *chains = (Chains){ISO_NEW_ARRAY(Chain, slots), (uint32_t)(slots - 1), slots / 16 * 7 - count};
    for (size_t at = 0; at < count; at++)
        *iso_chains_seek(chains, old[at].hash) = old[at];
    iso_free(old);
}
