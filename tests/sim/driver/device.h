// The simulated GPUs, which have the limits of an H100.
#pragma once

#include <cuda.h>
#include <stdbool.h>

// The most that a device can have.
#define DEVICE_MEMORY ((size_t)80 << 30)

enum {
    MAX_DEVICES = 8,
    DEVICE_ARCHITECTURE = 90,
    DEVICE_SM_COUNT = 132,
    DEVICE_FIRST_PCI_BUS = 0x18,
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
int driver_version(void);
int device_count(void);
// That of the current context, or 0.
CUdevice device_current(void);
size_t device_memory(void);
bool device_reads_pageable(void);
bool devices_are_peers(CUdevice device, CUdevice other);
