/* The part of CUDA's driver API that pg_ecef calls, under the names that libcuda.so.1 exports. 0 is success.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t CudaAddress;
typedef struct CudaContext *CudaContext;
typedef struct CudaModule *CudaModule;
typedef struct CudaFunction *CudaFunction;

enum {
    CUDA_CAPABILITY_MAJOR = 75,
    CUDA_CAPABILITY_MINOR = 76
};

/* clang-format off */
#define CUDA_FUNCTIONS(F) \
    F(cuInit, unsigned flags) \
    F(cuGetErrorName, int status, const char **name) \
    F(cuDeviceGetCount, int *count) \
    F(cuDeviceGet, int *device, int ordinal) \
    F(cuDeviceGetName, char *name, int room, int device) \
    F(cuDeviceGetAttribute, int *value, int attribute, int device) \
    F(cuDeviceTotalMem_v2, size_t *bytes, int device) \
    F(cuDevicePrimaryCtxRetain, CudaContext *context, int device) \
    F(cuCtxSetCurrent, CudaContext context) \
    F(cuCtxSynchronize, void) \
    F(cuModuleLoadData, CudaModule *module, const void *image) \
    F(cuModuleUnload, CudaModule module) \
    F(cuModuleGetFunction, CudaFunction *function, CudaModule module, const char *name) \
    F(cuMemAlloc_v2, CudaAddress *address, size_t bytes) \
    F(cuMemFree_v2, CudaAddress address) \
    F(cuMemcpyHtoD_v2, CudaAddress to, const void *from, size_t bytes) \
    F(cuMemcpyDtoH_v2, void *to, CudaAddress from, size_t bytes) \
    F(cuLaunchKernel, CudaFunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, \
      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream, \
      void **arguments, void **extra)
/* clang-format on */
