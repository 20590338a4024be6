/*
 * Chooses between the host's C library and the bundle's. The host's OpenCL driver is loaded into the server,
 * so the newer of the two must win: only that one satisfies both the driver and PostgreSQL.
 */
#include "harness/spatial/server/loader.h"

#include "harness/core/process.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>

#define HOST_LOADER "/lib64/ld-linux-x86-64.so.2"
#define HOST_LIBRARIES "/usr/lib/x86_64-linux-gnu:/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib"
#define PROBE_TIMEOUT_MS 10000

/* This process runs on the bundle's C library. A loader too old to know --version is older than that. */
static bool host_is_as_new(void)
{
    static const char label[] = "release version ";
    Error absent;
    OWNED char *output = NULL;
    ProcessSpec probe = {.argv = (char *[]){HOST_LOADER, "--version", NULL}};
    const char *version =
        assay_process_run(&probe, PROBE_TIMEOUT_MS, &output, &absent) ? strstr(output, label) : NULL;
    return version && strverscmp(version + strlen(label), gnu_get_libc_version()) >= 0;
}

void assay_loader_add(Strings *argv, const char *root)
{
    bool use_host = host_is_as_new();
    const char *drivers = getenv("LD_LIBRARY_PATH"); /* which --library-path would hide */
    bool has_drivers = drivers && *drivers;
    assay_strings_add(argv, "%s" HOST_LOADER, use_host ? "" : root);
    assay_strings_add(argv, "--library-path");
    assay_strings_add(argv, "%s%s/lib%s%s", use_host ? HOST_LIBRARIES ":" : "", root, has_drivers ? ":" : "",
                      has_drivers ? drivers : "");
}
