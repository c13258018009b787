// Tells the demo whether this machine can run CUDA programs, and prints why not.
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
    cudaError_t status = cudaFree(NULL);
    if (status != cudaSuccess)
        puts(cudaGetErrorName(status));
    return status != cudaSuccess;
}
