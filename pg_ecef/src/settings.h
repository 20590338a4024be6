/* The extension's settings. */
#pragma once

#include <stdbool.h>

typedef enum EcefDeviceKind {
    ECEF_DEVICE_GPU,
    ECEF_DEVICE_ANY,
    ECEF_DEVICE_KINDS
} EcefDeviceKind;

typedef struct EcefSettings {
    bool enable;
    int work_mem_kb;
    bool cache;
    int cache_size_kb;
} EcefSettings;

extern EcefSettings ecef_settings;

void ecef_settings_define(void);
