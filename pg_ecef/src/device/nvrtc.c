/* NVRTC's functions return 0 for success. They are declared here, so that the build needs no CUDA toolkit. */
#include "device/nvrtc.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/driver.h"

#define MOST_ARCHITECTURES 128

typedef struct Program *Program;

static struct {
    int (*CreateProgram)(Program *, const char *text, const char *name, int headers, const char *const *texts,
                         const char *const *names);
    int (*DestroyProgram)(Program *);
    int (*CompileProgram)(Program, int count, const char *const *options);
    int (*GetProgramLogSize)(Program, size_t *);
    int (*GetProgramLog)(Program, char *);
    int (*GetCUBINSize)(Program, size_t *);
    int (*GetCUBIN)(Program, char *);
    int (*GetPTXSize)(Program, size_t *);
    int (*GetPTX)(Program, char *);
    int (*GetNumSupportedArchs)(int *);
    int (*GetSupportedArchs)(int *);
} nvrtc;

bool ecef_nvrtc_load(void)
{
    static const char *const names[] = {"libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so"};
    void *library = NULL;

    for (size_t i = 0; i < sizeof names / sizeof *names && !library; i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
#define FIND(name) (nvrtc.name = dlsym(library, "nvrtc" #name))
    return library && FIND(CreateProgram) && FIND(DestroyProgram) && FIND(CompileProgram) &&
           FIND(GetProgramLogSize) && FIND(GetProgramLog) && FIND(GetCUBINSize) && FIND(GetCUBIN) &&
           FIND(GetPTXSize) && FIND(GetPTX) && FIND(GetNumSupportedArchs) && FIND(GetSupportedArchs);
}

/* The newest that the library knows and the GPU can run. They are listed oldest first. */
static int best_architecture(int capability)
{
    int known[MOST_ARCHITECTURES], count = 0, best = capability;

    if (nvrtc.GetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
        nvrtc.GetSupportedArchs(known) != 0)
        return capability;
    for (int i = 0; i < count && known[i] <= capability; i++)
        best = known[i];
    return best;
}

static char *take(Program program, int (*get_size)(Program, size_t *), int (*get)(Program, char *))
{
    size_t size = 0;
    char *bytes = get_size(program, &size) == 0 ? calloc(size + 1, 1) : NULL;

    if (bytes && get(program, bytes) == 0)
        return bytes;
    free(bytes);
    return NULL;
}

EcefCompiled ecef_nvrtc_compile(const char *source, int capability)
{
    int architecture = best_architecture(capability);
    bool is_native = architecture == capability;
    char target[64];
    /* Without fused products, the GPU rounds as PostGIS does. */
    const char *const options[] = {target,        "--fmad=false",       "--device-as-default-execution-space",
                                   "--std=c++20", "--disable-warnings", "--ptxas-options=--verbose"};
    const char *const texts[] = {ecef_cuda_prelude, source}, *const names[] = {"cuda.cuh", "pg_ecef.cl"};
    EcefCompiled compiled = {0};
    Program program;

    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", is_native ? "sm" : "compute", architecture);
    if (nvrtc.CreateProgram(&program, "#include \"cuda.cuh\"\n#include \"pg_ecef.cl\"\n", "pg_ecef.cu", 2,
                            texts, names) != 0)
        return compiled;
    if (nvrtc.CompileProgram(program, sizeof options / sizeof *options, options) == 0)
        compiled.image = is_native ? take(program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN)
                                   : take(program, nvrtc.GetPTXSize, nvrtc.GetPTX);
    compiled.log = take(program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog);
    nvrtc.DestroyProgram(&program);
    return compiled;
}
