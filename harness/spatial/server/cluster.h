/* A private PostgreSQL server with every extension created, which only its owner and root can reach. */
#pragma once

#include "harness/core/process.h"

#include <signal.h>

/* An immediate shutdown: the data is thrown away, so a final checkpoint would be wasted. */
#define CLUSTER_STOP_SIGNAL SIGQUIT

/* Why a server cannot live in a new folder inside `parent`, or NULL if it can. */
const char *assay_cluster_objection(const char *parent);

/* Whether the server in the folder `dir` has run out of disk. */
bool assay_cluster_is_out_of_disk(const char *dir);

/* Creates one in the folder `dir`, and waits for it. Gives its address, for the caller to free. */
Process *assay_cluster_start(const char *dir, bool detached, char **address, Error *error);
