/* `isotope run --metrics`: serves a job's figures over HTTP, from a thread of its own. */
#pragma once

#include "isotope.h"

typedef struct Server Server;

/* Call it before the job runs. NULL, after a message, if it cannot listen at HOST:PORT. */
Server *serve_metrics(IsoJob *job, const char *address);

/* `server` may be NULL. */
void stop_serving(Server *server);
