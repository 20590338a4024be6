/* The OpenCL 1.2 driver. It opens the library at run time, so that a server without one loses only the
 * device. */
#include "device/driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LISTED 16

/* clang-format off */
#define FUNCTIONS(F) \
    F(GetPlatformIDs) F(GetDeviceIDs) F(GetDeviceInfo) F(CreateContext) \
    F(CreateCommandQueue) F(CreateProgramWithSource) F(BuildProgram) \
    F(GetProgramBuildInfo) F(ReleaseProgram) F(CreateKernel) F(ReleaseKernel) F(SetKernelArg) \
    F(CreateBuffer) F(ReleaseMemObject) F(EnqueueWriteBuffer) F(EnqueueReadBuffer) \
    F(EnqueueNDRangeKernel) F(Finish)
/* clang-format on */

#define DECLARE(name) __typeof__(cl##name) *(name);
static struct {
    FUNCTIONS(DECLARE)
} cl;

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernels[ECEF_KERNELS];
static char message[512];

static const char *check(cl_int status, const char *action)
{
    if (status == CL_SUCCESS)
        return NULL;
    snprintf(message, sizeof message, "OpenCL error %d while %s", status, action);
    return message;
}

static bool load_library(void)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    bool complete = true;

    if (!library)
        return false;
#define RESOLVE(name) complete &= (cl.name = dlsym(library, "cl" #name)) != NULL;
    FUNCTIONS(RESOLVE)
    return complete;
}

static bool has_extension(cl_device_id candidate, const char *name)
{
    size_t size = 0;

    if (cl.GetDeviceInfo(candidate, CL_DEVICE_EXTENSIONS, 0, NULL, &size) != CL_SUCCESS)
        return false;

    char *list = calloc(size + 1, 1);
    bool found = list && cl.GetDeviceInfo(candidate, CL_DEVICE_EXTENSIONS, size, list, NULL) == CL_SUCCESS &&
                 strstr(list, name);
    free(list);
    return found;
}

/* A GPU before any other device, and among equals the one with most memory. */
static void consider(cl_device_id candidate, EcefDeviceInfo *best)
{
    cl_device_type type = 0;
    cl_ulong memory = 0, largest = 0;

    if (!has_extension(candidate, "cl_khr_fp64") || !has_extension(candidate, "cl_khr_int64_base_atomics"))
        return;
    cl.GetDeviceInfo(candidate, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl.GetDeviceInfo(candidate, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    cl.GetDeviceInfo(candidate, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);

    bool is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
    if (device && (is_gpu != best->is_gpu ? best->is_gpu : memory <= best->memory))
        return;
    device = candidate;
    *best =
        (EcefDeviceInfo){.name = "unnamed", .is_gpu = is_gpu, .memory = memory, .largest_buffer = largest};
    cl.GetDeviceInfo(candidate, CL_DEVICE_NAME, sizeof best->name, best->name, NULL);
}

static const char *open_device(EcefDeviceInfo *info)
{
    cl_platform_id platforms[MAX_LISTED];
    cl_uint platform_count = 0;

    if (!load_library())
        return "the OpenCL library libOpenCL.so.1 is not installed";
    if (cl.GetPlatformIDs(MAX_LISTED, platforms, &platform_count) != CL_SUCCESS || platform_count == 0)
        return "no OpenCL driver is installed";
    for (cl_uint p = 0; p < platform_count && p < MAX_LISTED; p++) {
        cl_device_id devices[MAX_LISTED];
        cl_uint count = 0;

        if (cl.GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count) == CL_SUCCESS)
            for (cl_uint d = 0; d < count && d < MAX_LISTED; d++)
                consider(devices[d], info);
    }
    return device ? NULL : "no OpenCL device has double precision and 64-bit atomics";
}

static void release_program(void)
{
    for (int k = 0; k < ECEF_KERNELS; k++) {
        if (kernels[k])
            cl.ReleaseKernel(kernels[k]);
        kernels[k] = NULL;
    }
    if (program)
        cl.ReleaseProgram(program);
    program = NULL;
}

/* A context takes hundreds of megabytes of a GPU's memory, so there is none until the device is used. */
static cl_int make_context(void)
{
    cl_int status = CL_SUCCESS;

    if (!context)
        context = cl.CreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status == CL_SUCCESS && !queue)
        queue = cl.CreateCommandQueue(context, device, 0, &status);
    return status;
}

static const char *build_failure(cl_int status)
{
    size_t size = 0;

    cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

    char *log = calloc(size + 1, 1);
    if (log)
        cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    snprintf(message, sizeof message, "OpenCL error %d while building the kernels: %.*s", status,
             log ? (int)strcspn(log, "\n") : 0, log ? log : "");
    free(log);
    return message;
}

static const char *build(const char *source)
{

    cl_int status = make_context();

    release_program();
    if (status == CL_SUCCESS)
        program = cl.CreateProgramWithSource(context, 1, &source, NULL, &status);
    if (status != CL_SUCCESS)
        return check(status, "opening the device");

    status = cl.BuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL);
    if (status != CL_SUCCESS)
        return build_failure(status);
    for (int k = 0; k < ECEF_KERNELS && status == CL_SUCCESS; k++)
        kernels[k] = cl.CreateKernel(program, ecef_kernels[k].name, &status);
    return check(status, "finding the kernels");
}

static const char *allocate(size_t bytes, EcefBuffer **buffer)
{
    cl_int status = make_context();

    if (status == CL_SUCCESS)
        *buffer = (EcefBuffer *)cl.CreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return check(status, "allocating device memory");
}

static void release(EcefBuffer *buffer)
{
    cl.ReleaseMemObject((cl_mem)buffer);
}

static const char *write_buffer(EcefBuffer *buffer, const void *data, size_t bytes)
{
    cl_int status = cl.EnqueueWriteBuffer(queue, (cl_mem)buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL);

    return check(status == CL_SUCCESS ? cl.Finish(queue) : status, "copying to the device");
}

static const char *read_buffer(EcefBuffer *buffer, size_t offset, void *data, size_t bytes)
{
    return check(cl.EnqueueReadBuffer(queue, (cl_mem)buffer, CL_TRUE, offset, bytes, data, 0, NULL, NULL),
                 "copying from the device");
}

static const char *launch(EcefKernel which, int64_t first, EcefBuffer *const *buffers, size_t work_groups)
{
    size_t local = ECEF_WORK_GROUP, global = work_groups * local;
    cl_kernel kernel = kernels[which];
    cl_int status = cl.SetKernelArg(kernel, 0, sizeof first, &first);

    for (int i = 0; i < ecef_kernels[which].buffers && status == CL_SUCCESS; i++)
        status = cl.SetKernelArg(kernel, i + 1, sizeof(cl_mem), &buffers[i]);
    if (status == CL_SUCCESS)
        status = cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    return check(status, "starting a kernel");
}

static const char *wait_for_device(void)
{
    return check(cl.Finish(queue), "running a kernel");
}

const EcefDriver ecef_opencl_driver = {
    .open = open_device,
    .build = build,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .launch = launch,
    .wait = wait_for_device,
};
