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

typedef enum EcefKernel {
    ECEF_KERNEL_CLEAR,
    ECEF_KERNEL_AGGREGATE,
    ECEF_KERNEL_COLLECT,
    ECEF_KERNELS
} EcefKernel;

typedef struct EcefLaunch {
    EcefBuffer *task, *table, *result;
    int64_t first_row;                     /* of ECEF_KERNEL_AGGREGATE, like the next */
    EcefBuffer *inputs[ECEF_TASK_BUFFERS]; /* NULL where unused */
} EcefLaunch;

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
    const char *(*launch)(EcefKernel kernel, const EcefLaunch *arguments, size_t work_groups);
    const char *(*wait)(void);
} EcefDriver;

extern const EcefDriver ecef_opencl_driver;

/* The text of the kernels, as the build put it together. */
extern const char ecef_kernel_source[];
