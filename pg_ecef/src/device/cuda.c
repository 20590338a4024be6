/* The CUDA driver, for NVIDIA hosts without OpenCL. It opens libcuda.so.1 and NVRTC at run time. */
#include "device/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda_api.h"
#include "device/nvrtc.h"

#define DECLARE(name, ...) int (*(name))(__VA_ARGS__);
static struct {
    CUDA_FUNCTIONS(DECLARE)
} cuda;

struct EcefBuffer {
    CudaAddress address;
};

static int device;
static CudaContext context;
static CudaModule module;
static CudaFunction kernels[ECEF_KERNELS];
static char message[512];

static const char *check(int status, const char *action)
{
    const char *name = NULL;

    if (status == 0)
        return NULL;
    cuda.cuGetErrorName(status, &name);
    snprintf(message, sizeof message, "%s (%d) while %s", name ? name : "a CUDA error", status, action);
    return message;
}

static bool load_library(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    bool complete = true;

    if (!library)
        return false;
#define RESOLVE(name, ...) complete &= (cuda.name = dlsym(library, #name)) != NULL;
    CUDA_FUNCTIONS(RESOLVE)
    return complete;
}

/* The GPU with most memory. */
static const char *open_device(EcefDeviceInfo *info)
{
    int count = 0;

    if (!load_library())
        return "CUDA's libcuda.so.1 is not installed";

    const char *problem = check(cuda.cuInit(0), "starting CUDA");

    *info = (EcefDeviceInfo){.name = "unnamed", .is_gpu = true};
    if (problem || (problem = check(cuda.cuDeviceGetCount(&count), "listing the GPUs")))
        return problem;
    for (int ordinal = 0, candidate; ordinal < count; ordinal++) {
        size_t memory;

        if (cuda.cuDeviceGet(&candidate, ordinal) == 0 && cuda.cuDeviceTotalMem_v2(&memory, candidate) == 0 &&
            memory > info->memory) {
            device = candidate;
            info->memory = info->largest_buffer = memory;
        }
    }
    if (info->memory == 0)
        return "CUDA finds no GPU";
    cuda.cuDeviceGetName(info->name, sizeof info->name, device);
    return ecef_nvrtc_load() ? NULL
                             : "CUDA has a GPU, but its compiler libnvrtc.so is not on the library path";
}

/* As with OpenCL, there is none until the device is used. */
static const char *make_context(void)
{
    int status = context ? 0 : cuda.cuDevicePrimaryCtxRetain(&context, device);

    return check(status == 0 ? cuda.cuCtxSetCurrent(context) : status, "opening the device");
}

static const char *load_kernels(const char *image)
{
    if (module)
        cuda.cuModuleUnload(module);
    module = NULL;

    int status = cuda.cuModuleLoadData(&module, image);

    for (int k = 0; k < ECEF_KERNELS && status == 0; k++)
        status = cuda.cuModuleGetFunction(&kernels[k], module, ecef_kernels[k].name);
    return check(status, "loading the kernels");
}

static const char *build(const char *source)
{
    const char *problem = make_context();
    int major = 0, minor = 0;

    if (problem)
        return problem;
    cuda.cuDeviceGetAttribute(&major, CUDA_CAPABILITY_MAJOR, device);
    cuda.cuDeviceGetAttribute(&minor, CUDA_CAPABILITY_MINOR, device);

    EcefCompiled compiled = ecef_nvrtc_compile(source, 10 * major + minor);
    const char *log = compiled.log ? compiled.log : "";

    snprintf(message, sizeof message, "NVRTC error while building the kernels: %.*s", (int)strcspn(log, "\n"),
             log);
    problem = compiled.image ? load_kernels(compiled.image) : message;
    free(compiled.image);
    free(compiled.log);
    return problem;
}

static const char *allocate(size_t bytes, EcefBuffer **buffer)
{
    const char *problem = make_context();

    if (!problem && !(*buffer = calloc(1, sizeof **buffer)))
        return "there is no memory for a buffer's address";
    return problem ? problem
                   : check(cuda.cuMemAlloc_v2(&(*buffer)->address, bytes), "allocating device memory");
}

static void release(EcefBuffer *buffer)
{
    cuda.cuMemFree_v2(buffer->address);
    free(buffer);
}

/* A copy from ordinary memory may return while its last part is still on the way. */
static const char *write_buffer(EcefBuffer *buffer, const void *data, size_t bytes)
{
    int status = cuda.cuMemcpyHtoD_v2(buffer->address, data, bytes);

    return check(status == 0 ? cuda.cuCtxSynchronize() : status, "copying to the device");
}

static const char *read_buffer(EcefBuffer *buffer, size_t offset, void *data, size_t bytes)
{
    return check(cuda.cuMemcpyDtoH_v2(data, buffer->address + offset, bytes), "copying from the device");
}

static const char *launch(EcefKernel which, int64_t first, EcefBuffer *const *buffers, size_t work_groups)
{
    void *arguments[1 + ECEF_MOST_KERNEL_BUFFERS] = {&first};

    for (int i = 0; i < ecef_kernels[which].buffers; i++)
        arguments[i + 1] = &buffers[i]->address;
    return check(cuda.cuLaunchKernel(kernels[which], work_groups, 1, 1, ECEF_WORK_GROUP, 1, 1, 0, NULL,
                                     arguments, NULL),
                 "starting a kernel");
}

static const char *wait_for_device(void)
{
    return check(cuda.cuCtxSynchronize(), "running a kernel");
}

const EcefDriver ecef_cuda_driver = {
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .launch = launch,
    .wait = wait_for_device,
};
