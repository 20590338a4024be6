/* Starts, stops and blames. */
#include "harness/spatial/load/crew.h"

#include "harness/core/clock.h"

#include <math.h>
#include <string.h>

#define NAP_MS 20

bool assay_crew_fail(Crew *crew, const Error *error)
{
    if (!crew->stopping && !atomic_exchange(&crew->has_failed, true))
        crew->failure = *error;
    crew->stopping = true;
    return false;
}

bool assay_crew_wait(Crew *crew, double until_ms)
{
    for (double left; !crew->stopping && (left = until_ms - assay_clock_ms()) > 0;)
        assay_clock_sleep(fmin(left, NAP_MS));
    return !crew->stopping;
}

void assay_member_start(Member *member, void *(*work)(void *), void *context)
{
    int status = member->crew->stopping ? -1 : pthread_create(&member->thread, NULL, work, context);
    Error error;

    member->started = status == 0;
    if (status > 0) {
        assay_fail_as(ERROR_NO_SERVER, &error, "cannot start a thread: %s", strerror(status));
        assay_crew_fail(member->crew, &error);
    }
}

void assay_member_stop(Member *member, bool hurries)
{
    PGcancel *cancel = member->started && hurries ? PQgetCancel(member->db) : NULL;

    /* A request that comes between two statements is lost. */
    while (cancel && pthread_tryjoin_np(member->thread, NULL) != 0) {
        char problem[256];

        PQcancel(cancel, problem, sizeof problem);
        assay_clock_sleep(NAP_MS);
    }
    if (cancel)
        PQfreeCancel(cancel);
    else if (member->started)
        pthread_join(member->thread, NULL);
    member->started = false;
}
