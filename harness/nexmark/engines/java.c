/* The command line of a JVM that runs the jars which `make` fetched. */
#include "harness/nexmark/engines/java.h"

#include "harness/core/resources.h"
#include "harness/nexmark/engines/jvm_memory.h"

#include <stdlib.h>
#include <unistd.h>

char *assay_java_find(void)
{
    const char *home = getenv("JAVA_HOME");
    OWNED char *java = home ? assay_format("%s/bin/java", home) : NULL;
    return java && access(java, X_OK) == 0 ? assay_copy(java) : assay_program_find("java");
}

static char *require_jars(const char *name, Error *error)
{
    OWNED char *resource = assay_format("java/%s", name);
    return assay_resource_require(resource, "run `make` to fetch it", error);
}

bool assay_java_command(Strings *argv, const char *jars, const char *extra_jar, const char *dir, Error *error)
{
    OWNED char *java = assay_java_find();
    if (!java)
        return assay_fail(
            error, "cannot find java; run `make setup`, or set JAVA_HOME to a JDK of version 17 or later");
    OWNED char *folder = require_jars(jars, error);
    OWNED char *extra = extra_jar ? require_jars(extra_jar, error) : assay_copy("");
    if (!folder || !extra)
        return false;
    assay_strings_add(argv, "%s", java);
    assay_strings_add(argv, "-cp");
    assay_strings_add(argv, "%s%s%s/*", extra, *extra ? ":" : "", folder);
    assay_strings_add(argv, "-Djava.io.tmpdir=%s", dir);
    assay_strings_add(argv, "-Djava.net.preferIPv4Stack=true");
    assay_strings_add(argv, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    assay_strings_add(argv, "-XX:-UsePerfData");
    assay_strings_add(argv, "-XX:+ExitOnOutOfMemoryError");
    assay_strings_add(argv, "-XX:+DisplayVMOutputToStderr");
    assay_strings_add(argv, "-Xlog:disable");
    assay_strings_add(argv, "-Xlog:all=warning:stderr");
    if (assay_memory_limit().counts_addresses) {
        assay_strings_add(argv, "-XX:CompressedClassSpaceSize=128m");
        assay_strings_add(argv, "-XX:ReservedCodeCacheSize=128m");
    }
    return true;
}

char *const *assay_java_environment(void)
{
    /* In another locale it may not be able to name a file. Each of malloc's arenas reserves 64 MiB. */
    static char *const frugal[] = {"MALLOC_ARENA_MAX=1", "LC_ALL=C.UTF-8", NULL};
    return frugal + !assay_memory_limit().counts_addresses;
}
