/* A library that calls CUDA. The tests also build it under the names of NCCL, MPI and others. */
#include <cuda_runtime_api.h>

void *plugin_allocate(size_t size) {
    void *block = NULL;
    (void)cudaMalloc(&block, size); // @allocates
    return block;
}

int plugin_clear(void *block, size_t size) {
    return cudaMemset(block, 0, size); // @clears
}

int plugin_probe(int device) {
    return cudaSetDevice(device); // @probes
}

void plugin_call(void (*callback)(void)) {
    callback();
}
