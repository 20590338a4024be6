/* Linux may leave a new thread waiting on its creator's core while another is idle, for longer than a small
 * job lasts. */
#include "base/cores.h"

#include <sched.h>

int iso_cores_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool iso_cores_start_thread(pthread_t *thread, int distance, void *(*run)(void *), void *argument)
{
    cpu_set_t allowed, first = {0};
    int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return pthread_create(thread, NULL, run, argument) == 0;
    for (distance %= CPU_COUNT(&allowed); distance > 0; distance -= CPU_ISSET(core, &allowed) != 0)
        core = (core + 1) % CPU_SETSIZE;
    CPU_SET(core, &first);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof first, &first);
    bool placed = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (placed)
        pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    return placed || pthread_create(thread, NULL, run, argument) == 0;
}
