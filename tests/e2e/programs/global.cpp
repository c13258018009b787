/* The global is made before CUDA starts, so it is destroyed after CUDA has shut down. */
#include <cstdio>
#include <cuda_runtime_api.h>

static struct Buffer {
    void *block = nullptr;
    ~Buffer() {
        std::printf("free %d\n", cudaFree(block));
    }
} buffer;

int main() {
    return cudaMalloc(&buffer.block, 4096);
}
