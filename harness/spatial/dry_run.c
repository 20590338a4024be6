/* Prints each statement as the systems would get it, once for all the sizes that share its text. */
#include "harness/spatial/dry_run.h"

#include "harness/core/progress.h"
#include "harness/core/sql_tokens.h"

#include <string.h>

/* A line break in a file's name must not end the comment. */
static void print_heading(const SpatialWorkload *workload)
{
    printf("-- ");
    for (const char *at = workload->base.name; *at; at++)
        putchar((unsigned char)*at < ' ' ? '?' : *at);
    printf(", on %lld rows\n", (long long)workload->dataset->rows);
}

static void print_statement(const char *sql)
{
    Token first = assay_sql_token(sql);
    const char *end = first.start;
    for (Token token = first; token.length; token = assay_sql_token_after(token))
        if (*token.start != ';')
            end = token.start + token.length;
    printf("%.*s;\n\n", (int)(end - first.start), first.start);
}

void assay_print_dry_run(Workload *const *workloads, size_t count, size_t queries, bool zoneless)
{
    assay_progress_clear();
    if (zoneless)
        printf("-- The table's timestamps are UTC\nSET TimeZone = 'GMT';\n\n");
    for (size_t i = 0; i < count; i++) {
        const SpatialWorkload *workload = (SpatialWorkload *)workloads[i];
        const char *sql = workload->statement.sql;
        if (i >= queries && strcmp(sql, ((SpatialWorkload *)workloads[i - queries])->statement.sql) == 0)
            continue;
        print_heading(workload);
        if (workload->statement.preparation)
            print_statement(workload->statement.preparation);
        print_statement(sql);
        if (workload->statement.preparation)
            print_statement("DEALLOCATE ALL");
    }
}
