/* Frees through the runtime. */
#include <cuda_runtime_api.h>

#include "case.h"

static void *block;

CASE(small_block_twice) {         // @finds double-free
    OK(cudaMalloc(&block, SIZE)); // @note
    if (buggy)
        OK(cudaFree(block)); // @note
    TRY(cudaFree(block));    // @bug
}

CASE(large_block_twice) {          // @finds double-free
    OK(cudaMalloc(&block, LARGE)); // @note
    if (buggy)
        OK(cudaFree(block)); // @note
    TRY(cudaFree(block));    // @bug
}

CASE(twice_around_an_allocation) { // @finds double-free
    void *next;
    OK(cudaMalloc(&block, SIZE)); // @note
    OK(cudaFree(block));          // @note
    OK(cudaMalloc(&next, SIZE));
    TRY(cudaFree(buggy ? block : next)); // @bug @varies
}

CASE(three_times_around_an_allocation) { // @finds double-free
    void *next;
    OK(cudaMalloc(&block, SIZE));        // @note
    OK(cudaFree(block));                 // @note
    TRY(cudaFree(buggy ? block : NULL)); // @bug
    OK(cudaMalloc(&next, SIZE));
    TRY(cudaFree(buggy ? block : NULL)); // @bug @varies
    TRY(cudaFree(next));
}

CASE(address_of_the_pointer) {                     // @finds invalid-free
    OK(cudaMalloc(&block, SIZE));                  // @note
    TRY(cudaFree(buggy ? (void *)&block : block)); // @bug @says & too many
}

CASE(pinned_twice) {                  // @finds double-free
    OK(cudaMallocHost(&block, SIZE)); // @note
    if (buggy)
        OK(cudaFreeHost(block)); // @note
    TRY(cudaFreeHost(block));    // @bug
}

CASE(stream_ordered_twice) {                 // @finds double-free
    OK(cudaMallocAsync(&block, SIZE, NULL)); // @note
    if (buggy)
        OK(cudaFreeAsync(block, NULL)); // @note
    TRY(cudaFreeAsync(block, NULL));    // @bug
}

CASE(unregistered_twice) {                                     // @finds double-free
    OK(cudaHostRegister(host, SIZE, cudaHostRegisterDefault)); // @note
    if (buggy)
        OK(cudaHostUnregister(host)); // @note
    TRY(cudaHostUnregister(host));    // @bug
}

CASE(interior_pointer) {                              // @finds invalid-free
    OK(cudaMalloc(&block, SIZE));                     // @note
    TRY(cudaFree((char *)block + (buggy ? 256 : 0))); // @bug @says 256
}

CASE(interior_of_pinned) {                                // @finds invalid-free
    OK(cudaMallocHost(&block, SIZE));                     // @note
    TRY(cudaFreeHost((char *)block + (buggy ? 256 : 0))); // @bug
}

CASE(host_or_unknown_pointer) { // @finds invalid-free
    int local = 0;
    TRY(cudaFree(buggy ? host : NULL));                   // @bug
    TRY(cudaFree(buggy ? &local : NULL));                 // @bug
    TRY(cudaFree(buggy ? (void *)0x123456789000 : NULL)); // @bug
    TRY(cudaFreeHost(buggy ? host : NULL));               // @bug
}

CASE(pinned_as_device) {              // @finds mismatched-free
    OK(cudaMallocHost(&block, SIZE)); // @note
    if (buggy)
        TRY(cudaFree(block)); // @bug @says cudaFreeHost
    OK(cudaFreeHost(block));
}

CASE(device_as_pinned) {          // @finds mismatched-free
    OK(cudaMalloc(&block, SIZE)); // @note
    if (buggy)
        TRY(cudaFreeHost(block)); // @bug
    OK(cudaFree(block));
}

CASE(registered_as_pinned) {                                   // @finds mismatched-free
    OK(cudaHostRegister(host, SIZE, cudaHostRegisterDefault)); // @note
    if (buggy)
        TRY(cudaFreeHost(host)); // @bug @says cudaHostUnregister
}

CASE(stream_ordered_and_plain_frees_mix) {
    OK(cudaMalloc(&block, SIZE));
    OK(cudaFreeAsync(block, NULL));
    OK(cudaMallocAsync(&block, SIZE, NULL));
    OK(cudaDeviceSynchronize());
    OK(cudaFree(block));
}

CASE(reset_with_blocks_in_quarantine) {
    for (int round = 0; round < 3; round++) {
        OK(cudaMalloc(&block, SIZE));
        OK(cudaMemset(block, 0, SIZE));
        OK(cudaFree(block));
        OK(cudaDeviceReset());
    }
    size_t available, total;
    OK(cudaMalloc(&block, SIZE));
    OK(cudaMemGetInfo(&available, &total));
    OK(cudaMemset(block, 0, SIZE));
}
