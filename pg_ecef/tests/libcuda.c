/*
 * A stand-in for libcuda.so.1, with one GPU. It holds its caller to the API's rules, and has pg_ecef's OpenCL
 * driver do the work. So it runs the kernels' text, and not the image that NVRTC made of it.
 */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "device/cuda_api.h"
#include "device/driver.h"

#define DECLARE(name, ...) int name(__VA_ARGS__);
CUDA_FUNCTIONS(DECLARE)

#define DEVICE 7
#define MOST_BUFFERS 4096
#define BUFFER_BITS 40

enum {
    SUCCESS,
    INVALID_VALUE,
    NO_DEVICE = 100,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500
};

static const EcefDriver *const opencl = &ecef_opencl_driver;
static EcefDeviceInfo info;
static bool has_context;
static int kernel_numbers[ECEF_KERNELS];
static struct {
    EcefBuffer *buffer;
    size_t bytes;
} buffers[MOST_BUFFERS];

static int require(bool holds)
{
    return holds ? SUCCESS : INVALID_VALUE;
}

/* NULL unless those bytes lie within one allocation. */
static EcefBuffer *buffer_at(CudaAddress address, size_t bytes, size_t *offset)
{
    uint64_t number = address >> BUFFER_BITS;

    *offset = address - (number << BUFFER_BITS);
    return number < MOST_BUFFERS && *offset + bytes <= buffers[number].bytes ? buffers[number].buffer : NULL;
}

int cuInit(unsigned flags)
{
    return flags != 0 || opencl->open(&info) || info.is_gpu ? NO_DEVICE : SUCCESS;
}

/* NVRTC asks any libcuda for the functions of its cache. A table starts with its size, and this one has none.
 */
int cuGetExportTable(const void **table, const void *id);

int cuGetExportTable(const void **table, const void *id)
{
    static const size_t empty = 0;

    *table = &empty;
    return require(id);
}

int cuGetErrorName(int status, const char **name)
{
    *name = status == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
    return SUCCESS;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return SUCCESS;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = DEVICE;
    return require(ordinal == 0);
}

int cuDeviceGetName(char *name, int room, int device)
{
    snprintf(name, room, "Stand-in GPU");
    return require(device == DEVICE);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == CUDA_CAPABILITY_MAJOR ? 9 : 0;
    return require(device == DEVICE);
}

int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = info.largest_buffer;
    return require(device == DEVICE);
}

int cuDevicePrimaryCtxRetain(CudaContext *context, int device)
{
    *context = (CudaContext)&info;
    return require(device == DEVICE);
}

int cuCtxSetCurrent(CudaContext context)
{
    has_context = context == (CudaContext)&info;
    return require(has_context);
}

int cuCtxSynchronize(void)
{
    return has_context ? require(!opencl->wait()) : INVALID_CONTEXT;
}

int cuModuleLoadData(CudaModule *module, const void *image)
{
    const Elf64_Ehdr *header = image;

    *module = (CudaModule)kernel_numbers;
    return has_context ? require(memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
                                 header->e_machine == EM_CUDA && !opencl->build(ecef_kernel_source))
                       : INVALID_CONTEXT;
}

int cuModuleUnload(CudaModule module)
{
    return require(module == (CudaModule)kernel_numbers);
}

int cuModuleGetFunction(CudaFunction *function, CudaModule module, const char *name)
{
    for (int k = 0; k < ECEF_KERNELS && module == (CudaModule)kernel_numbers; k++) {
        *function = (CudaFunction)&kernel_numbers[k];
        if (strcmp(name, ecef_kernels[k].name) == 0)
            return SUCCESS;
    }
    return NOT_FOUND;
}

int cuMemAlloc_v2(CudaAddress *address, size_t bytes)
{
    uint64_t number = 1;

    while (number < MOST_BUFFERS && buffers[number].bytes > 0)
        number++;
    if (!has_context || number == MOST_BUFFERS || bytes == 0 ||
        opencl->allocate(bytes, &buffers[number].buffer))
        return INVALID_VALUE;
    buffers[number].bytes = bytes;
    *address = number << BUFFER_BITS;
    return SUCCESS;
}

int cuMemFree_v2(CudaAddress address)
{
    size_t offset;
    EcefBuffer *buffer = buffer_at(address, 1, &offset);

    if (!buffer || offset > 0)
        return INVALID_VALUE;
    opencl->release(buffer);
    buffers[address >> BUFFER_BITS].bytes = 0;
    return SUCCESS;
}

int cuMemcpyHtoD_v2(CudaAddress to, const void *from, size_t bytes)
{
    size_t offset;
    EcefBuffer *buffer = buffer_at(to, bytes, &offset);

    return require(buffer && offset == 0 && !opencl->write(buffer, from, bytes));
}

int cuMemcpyDtoH_v2(void *to, CudaAddress from, size_t bytes)
{
    size_t offset;
    EcefBuffer *buffer = buffer_at(from, bytes, &offset);

    return require(buffer && !opencl->read(buffer, offset, to, bytes));
}

int cuLaunchKernel(CudaFunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra)
{
    EcefKernel kernel = (int *)function - kernel_numbers;
    EcefBuffer *passed[ECEF_MOST_KERNEL_BUFFERS];
    bool valid = blocks_x > 0 && blocks_y * blocks_z * threads_y * threads_z == 1 &&
                 threads_x == ECEF_WORK_GROUP && shared_bytes == 0 && !stream && !extra;

    for (int i = 0; i < ecef_kernels[kernel].buffers; i++) {
        size_t offset;

        passed[i] = buffer_at(*(CudaAddress *)arguments[i + 1], 1, &offset);
        valid &= passed[i] && offset == 0;
    }
    return require(valid && !opencl->launch(kernel, *(int64_t *)arguments[0], passed, blocks_x));
}
