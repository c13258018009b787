/* What fences need of the driver's header. tests/unit/test_vmm_abi.c holds it to the real one. */
#ifndef CUDACHECK_SHIM_API_VMM_ABI_H
#define CUDACHECK_SHIM_API_VMM_ABI_H

#include <stdint.h>

enum {
    VMM_DEVICE_SUPPORTED = 102,
    VMM_DEVICE_RDMA_SUPPORTED = 110,
};

enum {
    VMM_POINTER_DEVICE_POINTER = 3,
    VMM_POINTER_SYNC_MEMOPS = 6,
    VMM_POINTER_LEGACY_IPC_CAPABLE = 10,
    VMM_POINTER_RANGE_START = 11,
    VMM_POINTER_RANGE_SIZE = 12,
    VMM_POINTER_MAPPING_SIZE = 18,
    VMM_POINTER_MAPPING_BASE = 19,
    VMM_POINTER_BLOCK_ID = 20,
};

enum {
    VMM_TYPE_PINNED = 1,
    VMM_LOCATION_DEVICE = 1,
    VMM_GRANULARITY_MINIMUM = 0,
    VMM_ACCESS_NONE = 0,
    VMM_ACCESS_READ_WRITE = 3,
    VMM_EVENT_DISABLE_TIMING = 2,
};

/* CUmemAllocationProp */
typedef struct {
    uint32_t type, handle_types, location_type;
    int32_t device;
    uint64_t windows_metadata;
    uint8_t compression, rdma_capable, reserved[6];
} VmmProperties;

/* CUmemAccessDesc */
typedef struct {
    uint32_t location_type;
    int32_t device;
    uint32_t flags;
} VmmAccess;

#endif
