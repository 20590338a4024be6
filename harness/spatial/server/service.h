/* The private server's two lives: for one run, or from `assay up postgres` until `assay down`. */
#pragma once

#include "harness/core/service.h"
#include "harness/core/workdir.h"

extern const Service assay_postgres_service;

typedef struct {
    char *address;
    Process *process; /* NULL unless the server ends with the run */
    WorkDir dir;
} Server;

/* `work_dir` may be NULL. Both refuse a disk that is too full for a table of `rows`. */
bool assay_server_start(Server *server, const char *work_dir, int64_t rows, Error *error);

/* Uses the server of `assay up postgres`, and starts that if need be. */
bool assay_server_borrow(Server *server, int64_t rows, Error *error);

/* False if a server that this run started has died or, with `suspect`, has filled its disk. */
bool assay_server_check(Server *server, bool suspect, Error *error);

void assay_server_stop(Server *server); /* does nothing to a zeroed one */
