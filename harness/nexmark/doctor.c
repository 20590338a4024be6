/* What `assay doctor` says about the NEXMark suite. */
#include "harness/core/files.h"
#include "harness/core/process.h"
#include "harness/core/resources.h"
#include "harness/nexmark/engines/java.h"
#include "harness/nexmark/nexmark.h"

#include <string.h>

#define VERSION_TIMEOUT_MS 30000
#define INSTALLED_SDK "../isotope/sdk/dist/cli.js"

static void examine_program(Checkup *checkup, const char *what, char *path, const char *fix)
{
    OWNED char *version = NULL;
    Error error;
    if (!path || !assay_process_run(&(ProcessSpec){.argv = (char *[]){path, "--version", NULL}},
                                    VERSION_TIMEOUT_MS, &version, &error)) {
        assay_checkup_missing(checkup, what, true, fix);
        return;
    }
    version[strcspn(version, "\n")] = '\0';
    assay_checkup_found(checkup, what, version);
}

/* Takes the version from the name of the jar that starts with `prefix`. */
static void examine_jars(Checkup *checkup, const char *what, const char *resource, const char *prefix)
{
    OWNED char *dir = assay_resource_find(resource);
    OWNED_STRINGS jars = {0};
    Error error;
    bool listed = dir && assay_dir_list(dir, ".jar", &jars, &error);
    for (size_t i = 0; listed && i < jars.count; i++) {
        if (strncmp(jars.items[i], prefix, strlen(prefix)) == 0) {
            *strrchr(jars.items[i], '.') = '\0';
            assay_checkup_found(checkup, what, jars.items[i] + strlen(prefix));
            return;
        }
    }
    assay_checkup_missing(checkup, what, true, "make");
}

static void examine_file(Checkup *checkup, const char *what, const char *resource)
{
    OWNED char *path = assay_resource_find(resource);
    if (path)
        assay_checkup_found(checkup, what, ASSAY_VERSION);
    else
        assay_checkup_missing(checkup, what, true, "make");
}

void assay_nexmark_examine(Checkup *checkup)
{
    OWNED char *isotope = assay_program_find("isotope");
    OWNED char *node = assay_program_find("node");
    OWNED char *java = assay_java_find();
    examine_program(checkup, "Isotope", isotope, "make");
    examine_program(checkup, "Node.js", node, "make setup");
    OWNED char *installed_sdk = assay_resource_find(INSTALLED_SDK);
    examine_file(checkup, "TSX SDK", installed_sdk ? INSTALLED_SDK : "isotope/sdk/ts/dist/cli.js");
    OWNED char *go_queries = assay_program_find("nexmark-go");
    if (go_queries)
        assay_checkup_found(checkup, "Go queries", ASSAY_VERSION);
    else
        assay_checkup_missing(checkup, "Go queries", false, "make, for --api go");
    OWNED char *duckdb = assay_program_find("duckdb");
    if (duckdb)
        examine_program(checkup, "DuckDB", duckdb, "make duckdb");
    else
        assay_checkup_missing(checkup, "DuckDB", false,
                              "make duckdb, for --engines duckdb and third answers");
    examine_program(checkup, "Java", java, "make setup");
    examine_jars(checkup, "Flink", "java/flink", "flink-runtime-");
    examine_file(checkup, "Flink launcher", "java/flink-launcher.jar");
    examine_jars(checkup, "Kafka", "java/kafka", "kafka-clients-");
}
