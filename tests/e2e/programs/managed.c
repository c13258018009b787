/* Managed memory. Some GPU hosts cannot provide it, so these run on the simulator only. */
#include <cuda_runtime_api.h>

#include "case.h"

static void *managed;

CASE(past_end) {                                                // @finds copy-out-of-bounds
    OK(cudaMallocManaged(&managed, SIZE, cudaMemAttachGlobal)); // @note
    TRY(cudaMemcpy(managed, host, SIZE + buggy, H2D));          // @bug
}

CASE(freed) {                                                   // @finds use-after-free
    OK(cudaMallocManaged(&managed, SIZE, cudaMemAttachGlobal)); // @note
    if (buggy)
        OK(cudaFree(managed));         // @note
    TRY(cudaMemset(managed, 0, SIZE)); // @bug
}

CASE(on_either_side) {
    OK(cudaMallocManaged(&managed, SIZE, cudaMemAttachGlobal));
    OK(cudaMemcpy(managed, host, SIZE, H2D));
    OK(cudaMemcpy(managed, host, SIZE, cudaMemcpyHostToHost));
    *(char *)managed = 1;
    OK(cudaFree(managed));
}
