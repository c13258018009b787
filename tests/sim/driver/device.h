// The one simulated GPU, which has the limits of an H100.
#pragma once

#include <cuda.h>

#if CUDA_VERSION > 13000
#define DRIVER_VERSION CUDA_VERSION
#else
#define DRIVER_VERSION 13000
#endif

#define DEVICE_MEMORY ((size_t)80 << 30)

enum {
    DEVICE_ARCHITECTURE = 90,
    DEVICE_MAX_THREADS = 1024,
    DEVICE_MAX_BLOCK_Z = 64,
    DEVICE_MAX_GRID_X = 0x7fffffff,
    DEVICE_MAX_GRID_YZ = 65535,
    DEVICE_THREADS_PER_SM = 2048,
    DEVICE_SHARED_MEMORY = 49152,
    DEVICE_SHARED_MEMORY_OPTIN = 232448,
    DEVICE_ALIGNMENT = 512,
    DEVICE_PAGE = 2 << 20,
};

CUresult device_check(CUdevice device);
