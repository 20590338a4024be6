/* The threads take no signals, and each claims the next unit until none is left. */
#include "executor/team.h"

#include <pthread.h>
#include <signal.h>

#include "access/parallel.h"
#include "miscadmin.h"

#include "cores.h"

typedef struct Team {
    EcefTeamWork work;
    void *context;
    uint32 units;
    pg_atomic_uint32 next, pauses;
} Team;

int ecef_team_size(void)
{
    return IsParallelWorker()
               ? 1
               : Min(ecef_cores(), Min(max_parallel_workers_per_gather, max_parallel_workers) + 1);
}

static bool do_unit(Team *team)
{
    uint32 unit = pg_atomic_fetch_add_u32(&team->next, 1);

    if (unit < team->units)
        team->work(team->context, unit);
    return unit < team->units;
}

static void *help(void *argument)
{
    Team *team = argument;

    while (!pg_atomic_read_u32(&team->pauses) && do_unit(team))
        continue;
    return NULL;
}

/* Returns how many it could start. */
static int start_helpers(Team *team, pthread_t *threads, int wanted)
{
    sigset_t all, before;
    int started = 0;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < wanted && pthread_create(&threads[started], NULL, help, team) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void ecef_team_run(int size, EcefTeamWork work, void *context, uint32 units)
{
    Team team = {.work = work, .context = context, .units = units};
    pthread_t *threads = palloc(size * sizeof *threads);

    pg_atomic_init_u32(&team.next, 0);
    while (pg_atomic_read_u32(&team.next) < units) {
        pg_atomic_init_u32(&team.pauses, false);

        int helpers = start_helpers(&team, threads, (int)Min((uint32)size, units) - 1);

        while (do_unit(&team) && !(InterruptPending && INTERRUPTS_CAN_BE_PROCESSED()))
            continue;
        pg_atomic_write_u32(&team.pauses, true);
        while (helpers-- > 0)
            pthread_join(threads[helpers], NULL);
        CHECK_FOR_INTERRUPTS();
    }
    pfree(threads);
}
