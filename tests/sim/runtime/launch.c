// Launches kernels, for <<<>>> and for cudaLaunchKernel, and describes them.
#include "tests/sim/runtime/registry.h"

#include <string.h>

enum {
    MAX_NESTED_LAUNCHES = 8
};

// The arguments of one launch may make another, so the configurations of <<<>>> form a stack.
static _Thread_local cudaLaunchConfig_t configurations[MAX_NESTED_LAUNCHES];
static _Thread_local int configuration_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream);
cudaError_t __cudaGetKernel(CUkernel *kernel, const void *function);

ENTRY_POINT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                                 cudaStream_t stream) {
    if (configuration_count == MAX_NESTED_LAUNCHES)
        return call_end(cudaErrorNotSupported);
    configurations[configuration_count++] = (cudaLaunchConfig_t){grid, block, shared, stream, 0, 0};
    return cudaSuccess;
}

ENTRY_POINT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                                   void *stream) {
    if (configuration_count == 0)
        return call_end(cudaErrorMissingConfiguration);
    const cudaLaunchConfig_t *popped = &configurations[--configuration_count];
    *grid = popped->gridDim;
    *block = popped->blockDim;
    *shared = popped->dynamicSmemBytes;
    *(cudaStream_t *)stream = popped->stream;
    return cudaSuccess;
}

// nvcc's stub asks once and keeps the answer. Loading, which can fail, waits for the launch.
ENTRY_POINT cudaError_t __cudaGetKernel(CUkernel *kernel, const void *function) {
    *kernel = (CUkernel)function;
    return cudaSuccess;
}

static int launch(const struct driver *cu, const void *function, dim3 grid, dim3 block,
                  void **arguments, size_t shared, cudaStream_t stream) {
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    return (int)cu->cuLaunchKernel((CUfunction)kernel, grid.x, grid.y, grid.z, block.x, block.y,
                                   block.z, shared, stream, arguments, NULL);
}

static int launch_cooperative(const struct driver *cu, const void *function, dim3 grid, dim3 block,
                              void **arguments, size_t shared, cudaStream_t stream) {
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    return (int)cu->cuLaunchCooperativeKernel((CUfunction)kernel, grid.x, grid.y, grid.z, block.x,
                                              block.y, block.z, shared, stream, arguments);
}

static int get_function(const struct driver *cu, CUfunction *result, const void *function) {
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    return (int)cu->cuKernelGetFunction(result, kernel);
}

static int launch_configured(const struct driver *cu, const cudaLaunchConfig_t *given,
                             const void *function, void **arguments) {
    REQUIRE(given, "config cannot be NULL");
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    dim3 grid = given->gridDim;
    dim3 block = given->blockDim;
    CUlaunchConfig config = {
        grid.x,        grid.y, grid.z, block.x, block.y, block.z, given->dynamicSmemBytes,
        given->stream, NULL,   0};
    return (int)cu->cuLaunchKernelEx(&config, (CUfunction)kernel, arguments, NULL);
}

static int get_attributes(const struct driver *cu, struct cudaFuncAttributes *result,
                          const void *function) {
    REQUIRE(result, "attr cannot be NULL");
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    memset(result, 0, sizeof *result);
    int shared = 0;
    const struct {
        int *value;
        CUfunction_attribute attribute;
    } rows[] = {
        {&result->maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&result->maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES},
        {&result->numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS},
        {&result->ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION},
        {&result->binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION},
        {&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        TRY(cu->cuKernelGetAttribute(rows[i].value, rows[i].attribute, kernel, 0));
    result->sharedSizeBytes = shared;
    return cudaSuccess;
}

static int set_attribute(const struct driver *cu, const void *function,
                         enum cudaFuncAttribute attribute, int value) {
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    return (int)cu->cuFuncSetAttribute((CUfunction)kernel, (CUfunction_attribute)attribute, value);
}

static int get_occupancy(const struct driver *cu, int *blocks, const void *function, int threads,
                         size_t shared, unsigned flags) {
    CUkernel kernel;
    TRY(registry_find_kernel(function, &kernel));
    return (int)cu->cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (CUfunction)kernel,
                                                                         threads, shared, flags);
}

// clang-format off
DEFINE_BOTH(__cudaLaunchKernel, _ptsz,
            (CUkernel kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
             cudaStream_t stream),
            launch(cu, kernel, grid, block, arguments, shared, stream))
DEFINE_BOTH(cudaLaunchKernel, _ptsz,
            (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared,
             cudaStream_t stream),
            launch(cu, function, grid, block, arguments, shared, stream))
DEFINE_BOTH(cudaLaunchCooperativeKernel, _ptsz,
            (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared,
             cudaStream_t stream),
            launch_cooperative(cu, function, grid, block, arguments, shared, stream))
DEFINE_BOTH(cudaLaunchKernelExC, _ptsz,
            (const cudaLaunchConfig_t *given, const void *function, void **arguments),
            launch_configured(cu, given, function, arguments))

DEFINE(cudaGetFuncBySymbol, NEEDS_CONTEXT, (cudaFunction_t *result, const void *function),
       get_function(cu, result, function))
DEFINE(cudaGetKernel, NEEDS_CONTEXT, (CUkernel *kernel, const void *function),
       registry_find_kernel(function, kernel))
DEFINE(cudaFuncGetAttributes, NEEDS_CONTEXT,
       (struct cudaFuncAttributes *result, const void *function),
       get_attributes(cu, result, function))
DEFINE(cudaFuncSetAttribute, NEEDS_CONTEXT,
       (const void *function, enum cudaFuncAttribute attribute, int value),
       set_attribute(cu, function, attribute, value))
DEFINE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, NEEDS_CONTEXT,
       (int *blocks, const void *function, int threads, size_t shared, unsigned flags),
       get_occupancy(cu, blocks, function, threads, shared, flags))
// clang-format on
