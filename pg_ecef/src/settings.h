/* The extension's settings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum EcefDeviceKind {
    ECEF_DEVICE_GPU,
    ECEF_DEVICE_ANY
} EcefDeviceKind;

typedef struct EcefSettings {
    bool enable;
    double setup_ms;
    int work_mem_kb;
    bool cache;
    int cache_size_kb;
    int device; /* EcefDeviceKind */
    char *kernel_file;
} EcefSettings;

extern EcefSettings ecef_settings;

static inline size_t ecef_work_bytes(void)
{
    return (size_t)ecef_settings.work_mem_kb * 1024;
}

void ecef_settings_define(void);

/* timescaledb.gpu_min_batch_rows, which may be another extension's setting. */
int ecef_settings_min_batch_rows(void);

/* Warns, once in a process, if it is. */
void ecef_settings_report_conflict(void);
