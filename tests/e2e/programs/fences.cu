// Kernels that MODE=guard stops. Each case prints the status of the wait after each access.
#include <cstdint>
#include <cstdlib>
#include <set>

#include "case.h"
#include "played.cuh"

static void load(char *p, long offset) {
    sim_load<<<1, 1>>>(p, offset);
    printf("%d\n", cudaDeviceSynchronize());
}

static char *allocate(size_t size) {
    char *block;
    OK(cudaMalloc(&block, size));
    return block;
}

// The argument is "SIZE OFFSET". The block has a neighbour on each side.
CASE(stray) {
    char *rest;
    long size = strtol(case_argument, &rest, 10);
    allocate(LARGE);
    char *block = allocate(size);
    allocate(LARGE);
    load(block, 0);
    load(block, size - 1);
    load(block, atol(rest));
}

CASE(alignment) {
    uintptr_t address = (uintptr_t)allocate(atol(case_argument));
    printf("%d\n", 1 << __builtin_ctzl(address | 512));
}

CASE(store_past_end) {
    sim_store<<<1, 1>>>(allocate(SIZE), SIZE);
    printf("%d\n", cudaDeviceSynchronize());
}

CASE(past_last_row) {
    char *rows;
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, 700, 3));
    load(rows, 3 * pitch - 1);
    load(rows, 3 * pitch);
}

CASE(allocated_after_a_fault) {
    char *block = allocate(SIZE);
    load(block, SIZE);
    printf("%d\n", cudaMalloc(&block, SIZE));
}

CASE(freed) {
    char *block = allocate(SIZE);
    load(block, 0);
    OK(cudaFree(block));
    allocate(SIZE);
    load(block, 0);
}

CASE(lost_to_reset) {
    char *block = allocate(SIZE);
    load(block, 0);
    OK(cudaDeviceReset());
    allocate(SIZE);
    load(block, 0);
}

CASE(past_pool_block) {
    char *block;
    OK(cudaMallocAsync(&block, SIZE, 0));
    load(block, SIZE - 1);
    load(block, SIZE);
}

CASE(freed_in_stream_order) {
    char *block;
    OK(cudaMallocAsync(&block, SIZE, 0));
    load(block, 0);
    OK(cudaFreeAsync(block, 0));
    printf("%d\n", cudaDeviceSynchronize());
    load(block, 0);
}

CASE(allocated_during_capture) {
    cudaStream_t stream;
    cudaGraph_t graph;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    char *block = allocate(SIZE);
    OK(cudaStreamEndCapture(stream, &graph));
    load(block, 0);
    load(block, SIZE);
}

// The argument is a number of blocks.
CASE(addresses_are_new) {
    std::set<char *> seen;
    for (int i = 0; i < atoi(case_argument); i++) {
        char *block = allocate(SIZE);
        HOLDS(seen.insert(block).second);
        OK(cudaFree(block));
    }
}

CASE(addresses_run_out) {
    const size_t size = (size_t)32 << 30;
    char *kept = allocate(SIZE);
    for (int i = 0; i < 520; i++)
        OK(cudaFree(allocate(size)));
    load(kept, 0);
    load(allocate(size), size);
}

// Device 0 reads a block of device 1. The argument says when that is allocated.
CASE(peer) {
    bool early = case_argument[0] == 'e';
    if (!early)
        OK(cudaDeviceEnablePeerAccess(1, 0));
    OK(cudaSetDevice(1));
    char *block = allocate(SIZE);
    OK(cudaSetDevice(0));
    if (early)
        OK(cudaDeviceEnablePeerAccess(1, 0));
    load(block, 0);
    OK(cudaDeviceDisablePeerAccess(1));
    load(block, 0);
}
