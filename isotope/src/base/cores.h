/* The cores that this process may use. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

int iso_cores_count(void);

/* Starts a thread on the core that is `distance` after the caller's. From there it may move to any. */
bool iso_cores_start_thread(pthread_t *thread, int distance, void *(*run)(void *), void *argument);
