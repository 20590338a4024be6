/*
 * What pg_ecef needs of a kind of device. A driver knows nothing of PostgreSQL. A function that
 * can fail returns NULL, or a message that stays valid until the driver's next call.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernels/task.h"

typedef struct EcefDeviceInfo {
    char name[128];
    bool is_gpu;
    size_t memory, largest_buffer;
} EcefDeviceInfo;

typedef struct EcefBuffer EcefBuffer;

/* Each takes the number of its first row, slot or tile, and then buffers. */
typedef enum EcefKernel {
    ECEF_KERNEL_CLEAR,
    ECEF_KERNEL_AGGREGATE,
    ECEF_KERNEL_COLLECT,
    ECEF_KERNEL_PAIRS,
    ECEF_KERNELS
} EcefKernel;

#define ECEF_MOST_KERNEL_BUFFERS (3 + ECEF_TASK_BUFFERS)

static const struct {
    const char *name;
    int buffers;
} ecef_kernels[ECEF_KERNELS] = {
    {"clear_table", 3}, {"aggregate", ECEF_MOST_KERNEL_BUFFERS}, {"collect_groups", 3}, {"count_pairs", 2}};

/* The device does its work in the order of the calls. After an error, the driver is not used again. */
typedef struct EcefDriver {
    /* Picks the best device that has what the kernels need: a GPU if there is one. */
    const char *(*open)(EcefDeviceInfo *info);
    const char *(*build)(const char *source);
    const char *(*allocate)(size_t bytes, EcefBuffer **buffer);
    void (*release)(EcefBuffer *buffer);
    const char *(*write)(EcefBuffer *buffer, const void *data, size_t bytes);
    const char *(*read)(EcefBuffer *buffer, size_t offset, void *data, size_t bytes);

    /* Only `launch` returns before the device has finished. */
    const char *(*launch)(EcefKernel kernel, int64_t first, EcefBuffer *const *buffers, size_t work_groups);
    const char *(*wait)(void);
} EcefDriver;

extern const EcefDriver ecef_opencl_driver, ecef_cuda_driver;

/* The text of the kernels, as the build put it together. */
extern const char ecef_kernel_source[];
/* What comes before it for CUDA. */
extern const char ecef_cuda_prelude[];
