/* A run's scratch folder, removed when the run ends, and by `assay clean` if the run was killed. */
#pragma once

#include "harness/core/error.h"

typedef struct {
    char *path; /* absolute; mode 0711, so that a server running as another user can own a folder inside */
    int lock;
    struct Cleanup *cleanup;
} WorkDir;

/* TMPDIR, or /tmp. */
const char *assay_temporary_dir(void);

/* Makes a new folder inside `parent` (--work-dir), or inside the temporary folder if that is NULL. */
bool assay_workdir_open(WorkDir *dir, const char *parent, Error *error);
void assay_workdir_close(WorkDir *dir); /* does nothing to a zeroed one */

/* Removes this user's folders in `parent` whose run is gone, and names each on standard output. */
bool assay_workdir_clean(const char *parent, int *removed, Error *error);
