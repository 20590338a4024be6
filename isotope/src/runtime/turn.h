/* A counter that threads wait on, for their turn or for each other. Waits are usually short, so a thread
 * spins before it sleeps. Zero is a new one. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    atomic_uint now, sleepers;
    char apart[56]; /* a cache line to itself */
} Turn;

/* Whether the counter is `number`, or becomes so within a few microseconds. */
bool iso_turn_comes_soon(const Turn *turn, uint32_t number);

/* Returns once the counter is `number`. Raises if `failed` is set first. */
void iso_turn_await(Turn *turn, uint32_t number, const atomic_bool *failed);
void iso_turn_pass(Turn *turn);
