/* The constants and structs of CUDA that describe launches and graphs.
 * tests/unit/test_launch_abi.c holds them to the real headers. */
#ifndef CUDACHECK_SHIM_API_LAUNCH_ABI_H
#define CUDACHECK_SHIM_API_LAUNCH_ABI_H

#include <stdint.h>

enum {
    EXTRA_END,
    EXTRA_BUFFER,
    EXTRA_BUFFER_SIZE
};
enum {
    STREAM_IS_NON_BLOCKING = 1
};
enum {
    NODE_KERNEL = 0,
    NODE_CHILD_GRAPH = 4
};
enum {
    NODE_IS_DEVICE_UPDATABLE = 13
};
enum {
    POINTER_DEVICE = 9,
    POINTER_ACCESS_FLAGS = 16,
    POINTER_POOL = 17
};
enum {
    LOCATION_DEVICE = 1
};
enum {
    HOST_MEMORY_IS_UNCACHED = 4 /* write-combined when allocated, a device's when registered */
};
enum {
    DEVICE_READS_PAGEABLE_MEMORY = 88
};

/* CUDA_KERNEL_NODE_PARAMS; its first version ends before `kernel`. */
typedef struct {
    uint64_t function;
    uint32_t grid[3], block[3];
    uint32_t shared;
    uint64_t arguments, extra;
    uint64_t kernel, context;
} KernelNode;

/* A first version must have a function, so its end is not passed. */
static inline uint64_t node_kernel(const KernelNode *node) {
    return node->function ? node->function : node->kernel;
}

/* CUgraphNodeParams */
typedef struct {
    uint32_t type, reserved[3];
    union {
        KernelNode kernel;
        uint64_t child;
    };
} AnyNode;

/* CUmemLocation */
typedef struct {
    int32_t type, id;
} MemoryLocation;

#endif
