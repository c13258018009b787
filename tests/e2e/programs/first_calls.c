/* Builds against every supported runtime. */
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
    int count = 0;
    void *block = NULL;
    printf("count %d\n", cudaGetDeviceCount(&count));
    printf("allocate %d\n", cudaMalloc(&block, 4096)); // @note
    printf("clear %d\n", cudaMemset(block, 0, 4097));  // @bug @finds memset-out-of-bounds
    printf("free %d\n", cudaFree(block));
    printf("last error %d\n", cudaGetLastError());
    return 0;
}
