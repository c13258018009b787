/* Holds shim/api/launch_abi.h to the toolkit's headers. */
#include "shim/api/launch_abi.h"
#include "tests/unit/unit.h"

#include <cuda.h>
#include <stddef.h>

#define EQUAL(ours, theirs) CHECK((long)(ours) == (long)(theirs))
#define KERNEL_FIELD(ours, theirs)                                                                 \
    EQUAL(offsetof(KernelNode, ours), offsetof(CUDA_KERNEL_NODE_PARAMS, theirs))

static void check_constants(void) {
    EQUAL(EXTRA_END, CU_LAUNCH_PARAM_END);
    EQUAL(EXTRA_BUFFER, CU_LAUNCH_PARAM_BUFFER_POINTER);
    EQUAL(EXTRA_BUFFER_SIZE, CU_LAUNCH_PARAM_BUFFER_SIZE);
    EQUAL(STREAM_IS_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
    EQUAL(NODE_KERNEL, CU_GRAPH_NODE_TYPE_KERNEL);
    EQUAL(NODE_CHILD_GRAPH, CU_GRAPH_NODE_TYPE_GRAPH);
    EQUAL(POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    EQUAL(POINTER_ACCESS_FLAGS, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS);
    EQUAL(POINTER_POOL, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
    EQUAL(LOCATION_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE);
    EQUAL(HOST_MEMORY_IS_UNCACHED, CU_MEMHOSTALLOC_WRITECOMBINED);
    EQUAL(HOST_MEMORY_IS_UNCACHED, CU_MEMHOSTREGISTER_IOMEMORY);
    EQUAL(DEVICE_READS_PAGEABLE_MEMORY, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
}

int main(void) {
    check_constants();
    KERNEL_FIELD(function, func);
    KERNEL_FIELD(grid, gridDimX);
    KERNEL_FIELD(block, blockDimX);
    KERNEL_FIELD(arguments, kernelParams);
    KERNEL_FIELD(extra, extra);
    KERNEL_FIELD(kernel, kern);
    EQUAL(sizeof(KernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS));
    EQUAL(offsetof(MemoryLocation, id), offsetof(CUmemLocation, id));
#if CUDA_VERSION >= 12040
    EQUAL(NODE_IS_DEVICE_UPDATABLE, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE);
    EQUAL(offsetof(AnyNode, kernel), offsetof(CUgraphNodeParams, kernel));
    EQUAL(offsetof(AnyNode, child), offsetof(CUgraphNodeParams, graph.graph));
#endif
    return 0;
}
