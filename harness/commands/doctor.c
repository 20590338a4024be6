/* `assay doctor`: what is installed, what is missing, and the command that fixes it. */
#include "harness/commands/commands.h"
#include "harness/core/checkup.h"
#include "harness/nexmark/nexmark.h"
#include "harness/spatial/spatial.h"

static void (*const examiners[])(Checkup *) = {
    assay_nexmark_examine,
    assay_spatial_examine,
    NULL,
};

static const Option options[] = {
    {OPTION("dsn", TEXT, Checkup, dsn), "CONNINFO",
     "Examine this PostgreSQL server in place of the private one"},
    {0},
};

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    (void)parser, (void)error;
    Checkup *checkup = values;
    assay_table_column(&checkup->table, "part", ALIGN_LEFT);
    assay_table_column(&checkup->table, "state", ALIGN_LEFT);
    assay_table_column(&checkup->table, "version, or how to get it", ALIGN_LEFT);
    for (size_t i = 0; examiners[i]; i++)
        examiners[i](checkup);
    assay_table_print(&checkup->table, stdout);
    assay_table_free(&checkup->table);
    return checkup->missing ? EXIT_USAGE : EXIT_OK;
}

const Command assay_doctor_command = {
    .name = "doctor",
    .summary = "Show what is installed, what is missing, and how to fix it",
    .options = {options},
    .settings_size = sizeof(Checkup),
    .run = run,
};
