// A right result and one wrong call, for runs beside other tools. With an argument, a kernel
// then stores far from any buffer.
#include <cstdio>
#include <string>

#include "played.cuh"

int main(int argc, char **) {
    std::string text(4096, 'a');
    char *block;
    cudaMalloc(&block, text.size()); // @note
    cudaMemcpy(block, text.data(), text.size(), cudaMemcpyHostToDevice);
    sim_store<<<1, 1>>>(block, 1);
    cudaMemcpy(&text[0], block, text.size(), cudaMemcpyDeviceToHost);
    int status = cudaMemset(block, 0, text.size() + 1); // @bug @finds memset-out-of-bounds
    printf("result %d %d %d, status %d\n", text[0], text[1], text[2], status);
    if (argc > 1) {
        sim_store<<<1, 1>>>(block, 1L << 40);
        return cudaDeviceSynchronize() == cudaSuccess;
    }
    return cudaFree(block);
}
