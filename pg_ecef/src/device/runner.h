/* What the device worker and the driver's process say to each other. */
#pragma once

#include "device/queue.h"

typedef enum EcefRequestKind {
    ECEF_REQUEST_ALLOCATE,
    ECEF_REQUEST_RELEASE, /* has no reply */
    ECEF_REQUEST_RUN
} EcefRequestKind;

/* Pointers lead into the server's shared memory, which the driver's process can only read. */
typedef struct EcefRequest {
    EcefRequestKind kind;
    size_t bytes;
    const void *data; /* what to fill a new buffer with, if anything */
    EcefBuffer *buffer;
    EcefJob *job;
    EcefLaunch launch;
} EcefRequest;

/* The first comes unasked, and tells of the device. */
typedef struct EcefReply {
    char problem[ECEF_PROBLEM_SIZE];
    EcefDeviceInfo info;
    EcefBuffer *buffer;
    double transfer_time;
    size_t result_bytes; /* of a job's packed result, at the start of the results file */
} EcefReply;

/* Opens the best device, and serves requests until the socket closes. */
void ecef_runner_main(int socket, int results_file);
