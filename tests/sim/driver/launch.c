// Describes and launches kernels and graphs. A kernel does nothing, unless its name says to fault.
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/module.h"
#include "tests/sim/driver/stream.h"

#include <stdlib.h>
#include <string.h>

static CUresult get_name(const char **name, const struct kernel *kernel) {
    REQUIRE(name, "name cannot be NULL");
    TRY(handle_check(HANDLE_KERNEL, kernel));
    *name = kernel->name;
    return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUfunction_attribute attribute,
                              const struct kernel *kernel) {
    REQUIRE(value && attribute < CU_FUNC_ATTRIBUTE_MAX, "pi is NULL or the attribute is unknown");
    TRY(handle_check(HANDLE_KERNEL, kernel));
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = kernel->limits.max_threads,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = kernel->limits.static_shared_memory,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = kernel->max_dynamic_shared_memory,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = 32,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = kernel->limits.architecture,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = DEVICE_ARCHITECTURE,
    };
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(function, "pFunc cannot be NULL");
    TRY(handle_check(HANDLE_KERNEL, kernel));
    *function = (CUfunction)kernel;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    ENTER(NEEDS_INIT);
    return get_name(name, (struct kernel *)function);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
    ENTER(NEEDS_INIT);
    return get_name(name, (struct kernel *)kernel);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    ENTER(NEEDS_CONTEXT);
    return get_attribute(value, attribute, (struct kernel *)function);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
    ENTER(NEEDS_INIT);
    TRY(device_check(device));
    return get_attribute(value, attribute, (struct kernel *)kernel);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER(NEEDS_CONTEXT);
    struct kernel *kernel = (struct kernel *)function;
    TRY(handle_check(HANDLE_KERNEL, kernel));
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        int limit = DEVICE_SHARED_MEMORY_OPTIN - kernel->limits.static_shared_memory;
        REQUIRE(value >= 0 && value <= limit, "Shared memory size %d exceeds %d", value, limit);
        kernel->max_dynamic_shared_memory = value;
    }
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                              int threads, size_t shared_memory,
                                                              unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(blocks && threads > 0, "numBlocks is NULL or the block is empty");
    TRY(handle_check(HANDLE_KERNEL, function));
    *blocks = DEVICE_THREADS_PER_SM / threads;
    return CUDA_SUCCESS;
}

static bool within(unsigned size, unsigned limit) {
    return size >= 1 && size <= limit;
}

static CUresult check_limits(const CUlaunchConfig *launch, const struct kernel *kernel) {
    REQUIRE(within(launch->gridDimX, DEVICE_MAX_GRID_X) &&
                within(launch->gridDimY, DEVICE_MAX_GRID_YZ) &&
                within(launch->gridDimZ, DEVICE_MAX_GRID_YZ),
            "Grid dimensions (%u,%u,%u) are zero or exceed the device's limits", launch->gridDimX,
            launch->gridDimY, launch->gridDimZ);
    REQUIRE(within(launch->blockDimX, DEVICE_MAX_THREADS) &&
                within(launch->blockDimY, DEVICE_MAX_THREADS) &&
                within(launch->blockDimZ, DEVICE_MAX_BLOCK_Z),
            "Block dimensions (%u,%u,%u) are zero or exceed the device's limits", launch->blockDimX,
            launch->blockDimY, launch->blockDimZ);
    unsigned threads = launch->blockDimX * launch->blockDimY * launch->blockDimZ;
    REQUIRE(threads <= (unsigned)kernel->limits.max_threads,
            "Block size %u exceeds the kernel's maximum of %d threads", threads,
            kernel->limits.max_threads);
    REQUIRE(launch->sharedMemBytes <= (unsigned)kernel->max_dynamic_shared_memory,
            "Dynamic shared memory size %u exceeds the kernel's maximum of %d",
            launch->sharedMemBytes, kernel->max_dynamic_shared_memory);
    return CUDA_SUCCESS;
}

static void run_node(const struct node *node, CUstream stream) {
    switch (node->type) {
    case NODE_KERNEL:
        stream->busy = true;
        stream->context->fault_pending |= node->faults;
        break;
    case NODE_TRANSFER:
        if (transfer_check(&node->transfer) == CUDA_SUCCESS)
            transfer_run(&node->transfer);
        break;
    case NODE_ALLOCATE:
        if (!block_overlapping(node->block.address, node->block.size))
            block_insert(node->block);
        break;
    case NODE_FREE:
        if (block_starting_at(node->block.address))
            block_remove(block_starting_at(node->block.address));
        break;
    }
}

static CUresult submit(const struct node *nodes, CUstream handle) {
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    for (const struct node *node = nodes; node; node = node->next) {
        if (stream->capture)
            graph_add(stream->capture, *node);
        else
            run_node(node, stream);
    }
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    return blocking && *blocking == '1' && !stream->capture ? stream_finish(stream) : CUDA_SUCCESS;
}

static CUresult launch_kernel(const CUlaunchConfig *launch, CUfunction function) {
    REQUIRE(launch, "config cannot be NULL");
    const struct kernel *kernel = (const struct kernel *)function;
    TRY(handle_check(HANDLE_KERNEL, kernel));
    TRY(check_limits(launch, kernel));
    struct node node = {.type = NODE_KERNEL, .faults = strstr(kernel->name, "sim_fault") != NULL};
    return submit(&node, launch->hStream);
}

BOTH_FORMS(cuLaunchKernel, _ptsz,
           (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_memory,
            CUstream stream, void **arguments, void **extra),
           (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_memory, stream,
            arguments, extra)) {
    CUlaunchConfig launch = {grid_x,  grid_y,        grid_z, block_x, block_y,
                             block_z, shared_memory, stream, NULL,    0};
    return launch_kernel(&launch, function);
}

BOTH_FORMS(cuLaunchKernelEx, _ptsz,
           (const CUlaunchConfig *launch, CUfunction function, void **arguments, void **extra),
           (launch, function, arguments, extra)) {
    return launch_kernel(launch, function);
}

BOTH_FORMS(cuGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream), (executable, stream)) {
    REQUIRE(executable, "hGraphExec cannot be NULL");
    TRY(handle_check(HANDLE_GRAPH_EXEC, executable));
    return submit(((CUgraph)executable)->first, stream);
}
