/* Keeps the lines that no engine is given. */
#include "harness/nexmark/events/bad_lines.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"

#include <stdlib.h>

bool assay_bad_lines_open(BadLines *bad, const char *path, Error *error)
{
    return assay_atomic_open(&bad->file, path, error) || assay_fail_within(error, "--bad-lines");
}

void assay_bad_lines_add(BadLines *bad, const Lines *lines, const char *cause)
{
    if (bad->count++ == 0)
        bad->first_cause = assay_copy(cause);
    fwrite(lines->text, 1, lines->length, bad->file.stream);
    putc('\n', bad->file.stream);
}

bool assay_bad_lines_commit(BadLines *bad, Error *error)
{
    OWNED char *path = assay_copy(bad->file.path);
    if (!assay_atomic_commit(&bad->file, error))
        return assay_fail_within(error, "--bad-lines");
    if (bad->count)
        assay_warn("bad lines left out: %s, kept in %s; the first is %s",
                   assay_figure_count((double)bad->count).text, path, bad->first_cause);
    return true;
}

void assay_bad_lines_free(BadLines *bad)
{
    assay_atomic_discard(&bad->file);
    free(bad->first_cause);
    *bad = (BadLines){0};
}
