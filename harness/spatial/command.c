/* The options of `assay spatial`. */

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"
#include "harness/spatial/spatial.h"
#include "harness/spatial/suite.h"

#include <string.h>

#define MAX_SIZE 10000000000LL
#define MAX_OBJECTS 10000000
#define MAX_CLIENTS 1000
#define MAX_INGEST 10000000
#define MAX_DURATION_MS 86400000
/* With --objects and no --size, there are whole instants, at least two, and at least so many rows. */
#define LEAST_ROWS_FOR_OBJECTS 100000
#define MAX_TIMESPAN_MS (3660 * 86400000LL)

static const char *const ORBITS[] = {
    [ORBIT_LEO] = "LEO", [ORBIT_MEO] = "MEO", [ORBIT_GEO] = "GEO", [FLEET_MIXED] = "mixed", NULL};
static const char *const WORKLOADS[] = {
    [WORKLOAD_TEMPLATES] = "templates", [WORKLOAD_EVERYDAY] = "everyday", NULL};
static const char *const INDEXES[] = {[INDEX_BTREE] = "btree", [INDEX_GIST] = "gist", NULL};
static const char *const DEVICES[] = {[DEVICE_GPU] = "gpu", [DEVICE_ANY] = "any", NULL};
static const char *const UNITS[] = {[UNITS_UNSTATED] = "auto", [UNITS_M] = "m", [UNITS_KM] = "km", NULL};

static const Option options[] = {
    {OPTION("size", COUNTS, SpatialSettings, sizes), "N,...", "Rows in each data set",
     .preset = "100000,500000,1000000", .min = FLEET_MIN_SIZE, .max = MAX_SIZE},
    {OPTION("objects", COUNT, SpatialSettings, objects), "N",
     "Objects at each instant (default: a thousandth of the rows)", .min = 2, .max = MAX_OBJECTS},
    {OPTION("orbit", CHOICE, SpatialSettings, orbits), NULL, "Mixed is 60% LEO, 25% MEO and 15% GEO",
     .preset = "mixed", .choices = ORBITS},
    {OPTION("timespan", DURATION, SpatialSettings, timespan_ms), "TIME", "The time that the positions cover",
     .preset = "24h", .min = 1000, .max = MAX_TIMESPAN_MS},
    {OPTION("seed", COUNT, SpatialSettings, seed), "N", "Decides the orbits", .preset = "1"},
    {OPTION("dsn", TEXT, SpatialSettings, dsn), "CONNINFO", "Use this server in place of a private one"},
    {OPTION("ephemeris", FILES, SpatialSettings, ephemerides), "FILE...",
     "Load these element sets, OMM, OEM, SP3 or CSV files, as one table, in place of generated orbits"},
    {OPTION("step", DURATION, SpatialSettings, step_ms), "TIME",
     "Between the positions of an element set (default: 60s)", .min = 1, .max = MAX_TIMESPAN_MS},
    {OPTION("eop", TEXT, SpatialSettings, eop), "FILE",
     "An IERS finals2000A file, for the frames of --ephemeris"},
    {OPTION("units", CHOICE, SpatialSettings, units), NULL, "Of a table, or of a CSV ephemeris",
     .preset = "auto", .choices = UNITS},
    {OPTION("time-scale", CHOICE, SpatialSettings, time_scale), NULL, "Of an ephemeris that names none",
     .preset = "auto", .choices = assay_timescale_names},
    {OPTION("table", TEXT, SpatialSettings, table), "NAME",
     "Measure this table at --dsn, which is only read"},
    {OPTION("columns", TEXT, SpatialSettings, columns), "ROLE=NAME,...",
     "The table's or CSV file's names for time, object_id, orbit, and geom or x, y and z"},
    {OPTION("from", TEXT, SpatialSettings, from), "TIME",
     "The first time of the table's rows, or of propagated element sets"},
    {OPTION("to", TEXT, SpatialSettings, to), "TIME", "The time that they stop before"},
    {OPTION("keep", FLAG, SpatialSettings, keep), NULL,
     "Leave the last data set in assay.positions; without --dsn, on the server of `assay up postgres`"},
    {OPTION("workload", CHOICE, SpatialSettings, workload), NULL,
     "Assay's four templates, or its 60 everyday queries", .preset = "templates", .choices = WORKLOADS},
    {OPTION("templates", TEXT, SpatialSettings, templates), "DIR",
     "The folder whose queries --queries chooses from, in place of Assay's"},
    {OPTION("clients", COUNT, SpatialSettings, clients), "N",
     "Also run each query from so many connections at once", .min = 1, .max = MAX_CLIENTS},
    {OPTION("ingest", COUNT, SpatialSettings, ingest), "ROWS",
     "Rows a second that arrive, and are compressed, while the clients run", .max = MAX_INGEST},
    {OPTION("duration", DURATION, SpatialSettings, duration_ms), "TIME",
     "How long the clients run each query on each system", .preset = "10s", .min = 100,
     .max = MAX_DURATION_MS},
    {OPTION("dry-run", FLAG, SpatialSettings, dry_run), NULL, "Print the SQL, and measure nothing"},
    {OPTION("compare", FLAG, SpatialSettings, compare), NULL,
     "Also run on the GPU, and compare that with the CPU"},
    {OPTION("device", CHOICE, SpatialSettings, device), NULL,
     "For --compare; any accepts a CPU OpenCL driver", .preset = "gpu", .choices = DEVICES},
    {OPTION("gpu-pattern", TEXT, SpatialSettings, gpu_pattern), "REGEX",
     "Compare another GPU extension, whose path this marks in EXPLAIN ANALYZE"},
    {OPTION("gpu-setting", PAIRS, SpatialSettings, gpu_settings), "NAME=VALUE",
     "A setting that turns that extension on"},
    {OPTION("cpu-setting", PAIRS, SpatialSettings, cpu_settings), "NAME=VALUE",
     "A setting that turns it off"},
    {OPTION("index", CHOICE, SpatialSettings, index), NULL,
     "gist adds an index on the points, and so leaves the table uncompressed", .preset = "btree",
     .choices = INDEXES},
    {0},
};

/* An option that would be ignored is refused, so that nobody reports a run that they did not make. */
static const struct {
    const char *option, *needs;
} DEPENDENCIES[] = {
    {"device", "compare"},          {"gpu-pattern", "compare"}, {"gpu-setting", "gpu-pattern"},
    {"cpu-setting", "gpu-pattern"}, {"table", "dsn"},           {"duration", "clients"},
    {"ingest", "clients"},          {"step", "ephemeris"},      {"eop", "ephemeris"},
    {"time-scale", "ephemeris"},
};

static const struct {
    const char *option, *excludes[10];
} CONFLICTS[] = {
    {"ephemeris", {"size", "objects", "orbit", "timespan", "seed"}},
    {"table", {"size", "objects", "orbit", "timespan", "seed", "ephemeris", "index", "keep"}},
    {"gpu-pattern", {"device"}},
    {"templates", {"workload"}},
    {"dry-run", {"create-baseline", "check-regression"}},
};

static bool has(const SpatialSettings *settings, const OptionParser *parser, const char *option)
{
    return strcmp(option, "compare") == 0 ? settings->compare : common_options_given(parser, option);
}

static bool check_combination(const SpatialSettings *settings, const OptionParser *parser, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(DEPENDENCIES); i++)
        if (common_options_given(parser, DEPENDENCIES[i].option) &&
            !has(settings, parser, DEPENDENCIES[i].needs))
            return assay_fail(error, "--%s needs --%s", DEPENDENCIES[i].option, DEPENDENCIES[i].needs);
    for (size_t i = 0; i < COUNT_OF(CONFLICTS); i++)
        for (const char *const *other = CONFLICTS[i].excludes; *other; other++)
            if (common_options_given(parser, CONFLICTS[i].option) && common_options_given(parser, *other))
                return assay_fail(error, "--%s has no effect with --%s", *other, CONFLICTS[i].option);
    return true;
}

static bool check(const SpatialSettings *settings, const OptionParser *parser, Error *error)
{
    if (!check_combination(settings, parser, error))
        return false;
    for (const char *const *option = (const char *[]){"columns", "units", "from", "to", NULL}; *option;
         option++)
        if (common_options_given(parser, *option) && !settings->table && settings->ephemerides.count == 0)
            return assay_fail(error, "--%s needs --table or --ephemeris", *option);
    if (settings->table && settings->ingest)
        return assay_fail(error, "--ingest would write to --table, which is only read");
    for (int i = 0; i < settings->sizes.count; i++)
        if (settings->sizes.items[i] < settings->objects)
            return assay_fail(error, "--size %lld is less than one row for each of --objects",
                              (long long)settings->sizes.items[i]);
    for (int i = 0; i < settings->sizes.count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (settings->sizes.items[earlier] == settings->sizes.items[i])
                return assay_fail(error, "--size has %lld twice", (long long)settings->sizes.items[i]);
    return true;
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    SpatialSettings *settings = values;

    if (settings->objects && !common_options_given(parser, "size")) {
        int64_t instants = (LEAST_ROWS_FOR_OBJECTS - 1) / settings->objects + 1;

        settings->sizes.items[0] = settings->objects * (instants > 2 ? instants : 2);
        settings->sizes.count = 1;
    }
    return check(settings, parser, error) ? assay_spatial_run(settings, parser, error) : EXIT_USAGE;
}

const Command assay_spatial_command = {
    .name = "spatial",
    .summary = "Verify and time pg_ecef against PostGIS on satellite positions",
    .options = {assay_suite_options, options},
    .settings_size = sizeof(SpatialSettings),
    .run = run,
};
