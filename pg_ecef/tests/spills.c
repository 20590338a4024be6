/* Compiles the kernels for Hopper as the CUDA driver does, and fails if one spills a register. It needs no
 * GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/driver.h"
#include "device/nvrtc.h"

#define HOPPER 90

/* The report has a line on the spills of each function that is left, with the kernels' under their own names.
 */
static bool spills_nothing(const char *log)
{
    bool clean = true;

    for (int k = 0; k < ECEF_KERNELS; k++) {
        char heading[64];

        snprintf(heading, sizeof heading, "Function properties for %s\n", ecef_kernels[k].name);
        clean &= strstr(log, heading) != NULL;
    }
    for (const char *frame = strstr(log, "stack frame,"); frame; frame = strstr(frame + 1, "stack frame,"))
        clean &= strstr(frame, "stack frame, 0 bytes spill stores, 0 bytes spill loads") == frame;
    return clean && strstr(log, "spill stores");
}

int main(void)
{
    if (!ecef_nvrtc_load()) {
        puts("SKIPPED: there is no NVRTC; make nvrtc fetches it");
        return EXIT_SUCCESS;
    }

    EcefCompiled compiled = ecef_nvrtc_compile(ecef_kernel_source, HOPPER);
    bool passes = compiled.image && compiled.log && spills_nothing(compiled.log);

    puts(compiled.log ? compiled.log : "NVRTC gave no report");
    free(compiled.image);
    free(compiled.log);
    return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
