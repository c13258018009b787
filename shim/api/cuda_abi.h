/* The constants and structs of CUDA that the library reads, so that it builds with no toolkit.
 * tests/unit/test_cuda_abi.c holds them to the real headers. */
#ifndef CUDACHECK_SHIM_API_CUDA_ABI_H
#define CUDACHECK_SHIM_API_CUDA_ABI_H

#include <stdint.h>

/* The runtime and the driver use the same numbers. */
enum {
    STATUS_SUCCESS = 0,
    STATUS_INVALID_VALUE = 1,
    STATUS_OUT_OF_MEMORY = 2,
    STATUS_NOT_INITIALIZED = 3,
    STATUS_DEINITIALIZED = 4,
    STATUS_INVALID_CONFIGURATION = 9,
    STATUS_INVALID_PITCH = 12,
    STATUS_INVALID_SYMBOL = 13,
    STATUS_INVALID_DIRECTION = 21,
    STATUS_STUB_LIBRARY = 34,
    STATUS_INSUFFICIENT_DRIVER = 35,
    STATUS_CALL_REQUIRES_NEWER_DRIVER = 36,
    STATUS_DEVICES_UNAVAILABLE = 46,
    STATUS_INVALID_DEVICE_FUNCTION = 98,
    STATUS_NO_DEVICE = 100,
    STATUS_INVALID_DEVICE = 101,
    STATUS_INVALID_CONTEXT = 201,
    STATUS_ALREADY_MAPPED = 208,
    STATUS_NO_BINARY_FOR_GPU = 209,
    STATUS_ECC_UNCORRECTABLE = 214,
    STATUS_NVLINK_UNCORRECTABLE = 220,
    STATUS_UNSUPPORTED_PTX_VERSION = 222,
    STATUS_CONTAINED = 226,
    STATUS_INVALID_HANDLE = 400,
    STATUS_NOT_FOUND = 500,
    STATUS_NOT_READY = 600,
    STATUS_ILLEGAL_ADDRESS = 700,
    STATUS_LAUNCH_OUT_OF_RESOURCES = 701,
    STATUS_LAUNCH_TIMEOUT = 702,
    STATUS_PEER_ACCESS_ALREADY_ENABLED = 704,
    STATUS_PEER_ACCESS_NOT_ENABLED = 705,
    STATUS_PRIMARY_CONTEXT_ACTIVE = 708,
    STATUS_CONTEXT_IS_DESTROYED = 709,
    STATUS_ASSERT = 710,
    STATUS_ALREADY_REGISTERED = 712,
    STATUS_HARDWARE_STACK_ERROR = 714,
    STATUS_ILLEGAL_INSTRUCTION = 715,
    STATUS_MISALIGNED_ADDRESS = 716,
    STATUS_INVALID_ADDRESS_SPACE = 717,
    STATUS_INVALID_PC = 718,
    STATUS_LAUNCH_FAILED = 719,
    STATUS_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
    STATUS_TENSOR_MEMORY_LEAK = 721,
    STATUS_NOT_PERMITTED = 800,
    STATUS_NOT_SUPPORTED = 801,
    STATUS_SYSTEM_NOT_READY = 802,
    STATUS_SYSTEM_DRIVER_MISMATCH = 803,
    STATUS_COMPAT_NOT_SUPPORTED = 804,
    STATUS_CAPTURE_UNSUPPORTED = 900,
    STATUS_CAPTURE_INVALIDATED = 901,
    STATUS_CAPTURE_UNJOINED = 904,
    STATUS_CAPTURE_IMPLICIT = 906,
    STATUS_CAPTURE_WRONG_THREAD = 908,
    STATUS_GRAPH_UPDATE_FAILURE = 910,
};

enum {
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD = 2
};
enum {
    COPY_HOST_TO_HOST,
    COPY_HOST_TO_DEVICE,
    COPY_DEVICE_TO_HOST,
    COPY_DEVICE_TO_DEVICE
};
enum {
    MEMORY_TYPE_HOST = 1,
    MEMORY_TYPE_DEVICE,
    MEMORY_TYPE_ARRAY,
    MEMORY_TYPE_UNIFIED
};
enum {
    POINTER_MEMORY_TYPE = 2
};
enum {
    GRAPH_NODE_ALLOCATION = 10,
    GRAPH_NODE_FREE = 11
};

enum {
    DEVICE_MAX_THREADS_PER_BLOCK = 1,
    DEVICE_MAX_BLOCK_X = 2, /* then y and z */
    DEVICE_MAX_GRID_X = 5,
    DEVICE_CAPABILITY_MAJOR = 75,
    DEVICE_CAPABILITY_MINOR = 76,
    DEVICE_MAX_SHARED_OPT_IN = 97,
};

enum {
    KERNEL_MAX_THREADS_PER_BLOCK = 0,
    KERNEL_STATIC_SHARED = 1,
    KERNEL_REGISTERS = 4,
    KERNEL_MAX_DYNAMIC_SHARED = 8,
};

/* CUDA_MEMCPY2D */
typedef struct {
    uint64_t x, y;
    uint32_t memory_type;
    uint64_t host, device, array, pitch;
} Copy2DSide;

typedef struct {
    Copy2DSide source, destination;
    uint64_t width, height;
} Copy2D;

/* CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER */
typedef struct {
    uint64_t x, y, z, level;
    uint32_t memory_type;
    uint64_t host, device, array, context, pitch, height;
} Copy3DSide;

typedef struct {
    Copy3DSide source, destination;
    uint64_t width, height, depth;
} Copy3D;

/* cudaPitchedPtr and cudaExtent */
typedef struct {
    uint64_t address, pitch, width, height;
} PitchedPointer;

typedef struct {
    uint64_t width, height, depth;
} Extent;

/* cudaMemcpy3DParms and cudaMemcpy3DPeerParms */
typedef struct {
    uint64_t array, x, y, z;
    PitchedPointer pointer;
} RuntimeCopy3DSide;

typedef struct {
    RuntimeCopy3DSide source, destination;
    Extent extent;
    uint32_t kind;
} RuntimeCopy3D;

typedef struct {
    RuntimeCopy3DSide source;
    int32_t source_device;
    RuntimeCopy3DSide destination;
    int32_t destination_device;
    Extent extent;
} RuntimePeerCopy3D;

/* CUDA_MEMSET_NODE_PARAMS */
typedef struct {
    uint64_t address, pitch;
    uint32_t value, element_size;
    uint64_t width, height;
} MemsetNode;

/* CUDA_MEM_ALLOC_NODE_PARAMS */
typedef struct {
    uint64_t pool_properties[11], access, access_count, size, address;
} AllocationNode;

/* CUgraphNodeParams, as far as it is read */
typedef struct {
    uint32_t type, reserved[3];
    union {
        AllocationNode allocation;
        uint64_t freed_address;
    };
} GraphNode;

/* The start of CUlaunchConfig; cudaLaunchConfig_t differs only in a wider `shared`, whose high half
 * falls into the padding. */
typedef struct {
    uint32_t grid[3], block[3];
    uint32_t shared;
    uint64_t stream;
} LaunchConfig;

#endif
