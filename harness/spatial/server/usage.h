/* The host resources that a server uses, where it runs on this machine. Each figure is NaN elsewhere. */
#pragma once

#include <libpq-fe.h>

/* CPU seconds so far of all the server's processes: sessions, parallel workers and the device's worker. */
double assay_usage_cpu_seconds(const PGconn *db);

/* The peak resident memory of the session's own process, with the shared memory that it touched. */
double assay_usage_peak_bytes(const PGconn *db);
