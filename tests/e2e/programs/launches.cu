// Kernels and __device__ symbols.
#include "case.h"

__device__ char table[SIZE];
static void *device;

__global__ void idle() {
}

__global__ void __launch_bounds__(128) narrow() {
}

__global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

// The simulator runs no kernel, and goes by this one's name.
__global__ void sim_fault_store(int *target) {
    *target = 1;
}

CASE(past_end_of_symbol) { // @finds copy-out-of-bounds
    size_t size = SIZE + buggy;
    TRY(cudaMemcpyToSymbol(table, host, size));                       // @bug @says table
    TRY(cudaMemcpyFromSymbol(host, table, size));                     // @bug
    TRY(cudaMemcpyToSymbolAsync(table, host, SIZE, buggy, H2D));      // @bug
    TRY(cudaMemcpyFromSymbolAsync(host, table, 1, size - 1, D2H, 0)); // @bug
    OK(cudaGetSymbolAddress(&device, table));
    TRY(cudaMemcpy(device, host, size, H2D)); // @bug
}

CASE(free_of_symbol) { // @finds invalid-free
    OK(cudaGetSymbolAddress(&device, table));
    TRY(cudaFree(buggy ? device : nullptr)); // @bug @says table
}

CASE(too_many_threads) {         // @finds launch-limit
    idle<<<1, 1024 + buggy>>>(); // @bug @says 1025
    TRY(cudaPeekAtLastError());  // @says 1024
}

CASE(block_too_deep) {                     // @finds launch-limit
    idle<<<1, dim3(1, 1, 64 + buggy)>>>(); // @bug @says 65
    TRY(cudaPeekAtLastError());            // @says 64
}

CASE(grid_too_tall) {                                    // @finds launch-limit
    dim3 grid(1, 65535 + buggy);                         // @says 65536
    TRY(cudaLaunchKernel(idle, grid, dim3(1), nullptr)); // @bug @says 65535
}

CASE(empty_grid_or_block) {   // @finds launch-limit
    idle<<<1 - buggy, 1>>>(); // @bug
    idle<<<1, 1 - buggy>>>(); // @bug
    TRY(cudaPeekAtLastError());
}

CASE(past_launch_bounds) {        // @finds launch-limit
    narrow<<<1, 128 + buggy>>>(); // @bug @says 129
    TRY(cudaPeekAtLastError());   // @says 128
}

CASE(shared_memory_without_opting_in) { // @finds launch-limit
    if (!buggy)
        OK(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    idle<<<1, 1, 65536>>>();    // @bug @says cudaFuncSetAttribute
    TRY(cudaPeekAtLastError()); // @says 49152
}

CASE(launch_on_destroyed_stream) { // @finds destroyed-stream
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream)); // @note
    if (buggy)
        OK(cudaStreamDestroy(stream)); // @note
    idle<<<1, 1, 0, stream>>>();       // @bug @varies
}

CASE(fault_and_its_followers) { // @finds gpu-fault
    OK(cudaMalloc(&device, SIZE));
    if (buggy)
        sim_fault_store<<<1, 1>>>(nullptr); // @bug
    TRY(cudaDeviceSynchronize());           // @note
    TRY(cudaMemset(device, 0, SIZE));
    idle<<<1, 1>>>();
    TRY(cudaFree(device));
}

CASE(fault_surfaces_in_free) { // @finds gpu-fault
    OK(cudaMalloc(&device, SIZE));
    if (buggy)
        sim_fault_store<<<1, 1>>>(nullptr); // @bug
    TRY(cudaFree(device));                  // @note
}

CASE(free_waits_for_every_stream) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMalloc(&device, SIZE));
    spin<<<1, 1, 0, stream>>>(200000000);
    OK(cudaFree(device));
    OK(cudaStreamQuery(stream));
}
