/* Batches of copies, which need CUDA 12.8 and which the simulator lacks. */
#include <cuda_runtime_api.h>

#include "case.h"

#if CUDART_VERSION >= 12080

#if CUDART_VERSION >= 13000
typedef const void *Source;
#define ONE_ATTRIBUTE &in_order, &first, 1
#else
typedef void *Source;
static size_t failed_index;
#define ONE_ATTRIBUTE &in_order, &first, 1, &failed_index
#endif

static struct cudaMemcpyAttributes in_order = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
static size_t first;
static void *device, *large, *other;

CASE(second_copy_past_end) { // @finds copy-out-of-bounds
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&large, LARGE));
    OK(cudaMalloc(&other, LARGE));
    OK(cudaMalloc(&device, SIZE)); // @note @says 4096
    size_t sizes[] = {2 * SIZE, SIZE + buggy};
    void *to[] = {other, device};
    Source from[] = {large, large};
    TRY(cudaMemcpyBatchAsync(to, from, sizes, 2, ONE_ATTRIBUTE, stream)); // @bug @varies
    OK(cudaStreamSynchronize(stream));
}

#endif
