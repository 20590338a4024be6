/* Compiles the kernels for an NVIDIA GPU, with the NVRTC library that it opens at run time. */
#pragma once

#include <stdbool.h>

/* Each is NULL or the caller's to free. */
typedef struct EcefCompiled {
    char *image; /* a cubin, or PTX for a GPU that is newer than the library; NULL if it failed */
    char *log;   /* with each kernel's registers and spills */
} EcefCompiled;

bool ecef_nvrtc_load(void);
/* For a compute capability such as 90. */
EcefCompiled ecef_nvrtc_compile(const char *source, int capability);
