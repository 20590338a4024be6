/* Which thread owns a row's key, by the key columns that plan/routes.c chose. */
#pragma once

#include "ops/operator.h"

/* Fills in a thread for each row that is about to enter an operator with state. */
void iso_route_rows(const Task *task, int port, const Batch *batch, int threads, uint8_t *owners);

/* The same for a key from a snapshot. */
int iso_route_key(const Task *task, const Row *key, int threads);
