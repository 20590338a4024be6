/* The options of `assay spatial`. */
#include "harness/compare/compare.h"
#include "harness/spatial/data/fleet.h"
#include "harness/spatial/run.h"
#include "harness/spatial/spatial.h"

#define MAX_SIZE 10000000000LL
#define MAX_TIMESPAN_MS (3660 * 86400000LL)

static const char *const ORBITS[] = {
    [ORBIT_LEO] = "LEO", [ORBIT_MEO] = "MEO", [ORBIT_GEO] = "GEO", [FLEET_MIXED] = "mixed", NULL};
static const char *const INDEXES[] = {[INDEX_BTREE] = "btree", [INDEX_GIST] = "gist", NULL};
static const char *const DEVICES[] = {[DEVICE_GPU] = "gpu", [DEVICE_ANY] = "any", NULL};

static const Option options[] = {
    {OPTION("size", COUNTS, SpatialSettings, sizes), "N,...", "Rows in each data set",
     .preset = "100000,500000,1000000", .min = FLEET_MIN_SIZE, .max = MAX_SIZE},
    {OPTION("orbit", CHOICE, SpatialSettings, orbits), NULL, "Mixed is 60% LEO, 25% MEO and 15% GEO",
     .preset = "mixed", .choices = ORBITS},
    {OPTION("timespan", DURATION, SpatialSettings, timespan_ms), "TIME", "The time that the positions cover",
     .preset = "24h", .min = 1000, .max = MAX_TIMESPAN_MS},
    {OPTION("seed", COUNT, SpatialSettings, seed), "N", "Decides the orbits", .preset = "1"},
    {OPTION("dsn", TEXT, SpatialSettings, dsn), "CONNINFO", "Use this server in place of a private one"},
    {OPTION("keep", FLAG, SpatialSettings, keep), NULL,
     "Leave the last data set in assay.positions; without --dsn, on the server of `assay up postgres`"},
    {OPTION("queries", LIST, SpatialSettings, queries), "NAME,...", "The templates to run (default: all)"},
    {OPTION("param", PAIRS, SpatialSettings, parameters), "NAME=VALUE", "Set a parameter of the templates"},
    {OPTION("templates", TEXT, SpatialSettings, templates), "DIR",
     "Run these .sql files in place of Assay's"},
    {OPTION("compare", FLAG, SpatialSettings, compare), NULL,
     "Also run on the GPU, and compare that with the CPU"},
    {OPTION("device", CHOICE, SpatialSettings, device), NULL,
     "For --compare; any accepts a CPU OpenCL driver", .preset = "gpu", .choices = DEVICES},
    {OPTION("tolerance", NUMBER, SpatialSettings, tolerance), "X", "The relative error allowed in floats",
     .preset = DEFAULT_TOLERANCE},
    {OPTION("index", CHOICE, SpatialSettings, index), NULL,
     "gist adds an index on the points, and so leaves the table uncompressed", .preset = "btree",
     .choices = INDEXES},
    {0},
};

static bool check(const SpatialSettings *settings, const OptionParser *parser, Error *error)
{
    if (common_options_given(parser, "device") && !settings->compare)
        return assay_fail(error, "--device has no effect without --compare");
    if (settings->tolerance >= 1)
        return assay_fail(error, "--tolerance must be below 1, or any two numbers would match");
    for (int i = 0; i < settings->sizes.count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (settings->sizes.items[earlier] == settings->sizes.items[i])
                return assay_fail(error, "--size has %lld twice", (long long)settings->sizes.items[i]);
    return assay_suite_check(&settings->suite, error);
}

static ExitStatus run(void *settings, const OptionParser *parser, Error *error)
{
    return check(settings, parser, error) ? assay_spatial_run(settings, error) : EXIT_USAGE;
}

const Command assay_spatial_command = {
    .name = "spatial",
    .summary = "Verify and time pg_ecef against PostGIS on satellite positions",
    .options = {options, assay_suite_options},
    .settings_size = sizeof(SpatialSettings),
    .run = run,
};
