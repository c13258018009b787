// Two devices, one of which is reset: what is known of the other must stay right.
#include <cuda.h>

#include "case.h"
#include "played.cuh"

static const long FAR = 1L << 36;
static char *mine, *theirs;

// Device 1 has a little of everything when it is reset. Device 0 is current afterwards.
static void reset_device_1(void) {
    char *freed;
    cudaStream_t stream;
    OK(cudaSetDevice(1));
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&theirs, SIZE));
    OK(cudaMalloc(&freed, SIZE));
    OK(cudaFree(freed));
    sim_store<<<1, 1, 0, stream>>>(theirs, 0);
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
}

CASE(allocation_keeps_its_bounds) { // @finds memset-out-of-bounds
    OK(cudaMalloc(&mine, SIZE));    // @note
    reset_device_1();
    TRY(cudaMemset(mine, 0, SIZE + buggy)); // @bug
    OK(cudaFree(mine));
}

CASE(only_the_survivor_leaks) {  // @finds leak
    OK(cudaMalloc(&mine, SIZE)); // @bug
    reset_device_1();
    if (!buggy)
        OK(cudaFree(mine));
}

CASE(pointer_into_the_reset_device) { // @finds use-after-reset
    OK(cudaMalloc(&mine, SIZE));
    reset_device_1();
    TRY(cudaMemcpy(host, buggy ? theirs : mine, SIZE, D2H)); // @bug
    OK(cudaFree(mine));
}

CASE(freed_block_stays_held) { // @finds use-after-free @varies
    char *next;
    OK(cudaMalloc(&mine, SIZE)); // @note
    OK(cudaFree(mine));          // @note
    reset_device_1();
    OK(cudaMalloc(&next, SIZE));
    TRY(cudaMemset(buggy ? mine : next, 0, SIZE)); // @bug
    OK(cudaFree(next));
}

CASE(stray_write_is_still_seen) {                // @finds write-past-end @fast
    OK(cudaMalloc(&mine, SIZE));                 // @note
    sim_store<<<1, 1>>>(mine, SIZE - 1 + buggy); // @bug
    reset_device_1();
    OK(cudaDeviceSynchronize());
    OK(cudaFree(mine));
}

CASE(stream_and_event_live_on) { // @finds destroyed-stream
    cudaStream_t stream;
    cudaEvent_t event;
    OK(cudaStreamCreate(&stream)); // @note
    OK(cudaEventCreate(&event));
    reset_device_1();
    OK(cudaEventRecord(event, stream));
    OK(cudaEventSynchronize(event));
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(stream));                     // @note
    TRY(cudaStreamSynchronize(buggy ? stream : NULL)); // @bug
}

CASE(stream_of_the_reset_device) { // @finds destroyed-stream
    cudaStream_t streams[2];
    OK(cudaStreamCreate(&streams[0]));
    OK(cudaSetDevice(1));
    OK(cudaStreamCreate(&streams[1])); // @note
    OK(cudaDeviceReset());             // @note
    OK(cudaSetDevice(0));
    TRY(cudaStreamSynchronize(streams[buggy])); // @bug
}

CASE(launch_in_flight_is_remembered) { // @finds gpu-fault
    char *flag;
    OK(cudaMalloc(&mine, SIZE));
    OK(cudaMallocHost(&flag, SIZE));
    *flag = 0;
    sim_spin<<<1, 1>>>(flag, 0);
    sim_load<<<1, 1>>>(mine, buggy ? FAR : 0); // @bug
    reset_device_1();
    *(volatile char *)flag = 1;
    TRY(cudaDeviceSynchronize());
    if (!buggy)
        OK(cudaFree(mine) + cudaFreeHost(flag));
}

CASE(fault_stays_on_its_device) { // @finds gpu-fault
    OK(cudaMalloc(&mine, SIZE));
    OK(cudaMemset(mine, 7, SIZE));
    OK(cudaSetDevice(1));
    OK(cudaMalloc(&theirs, SIZE));
    sim_load<<<1, 1>>>(theirs, buggy ? FAR : 0); // @bug
    TRY(cudaDeviceSynchronize());
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    sim_store<<<1, 1>>>(mine, 0);
    OK(cudaMemcpy(host, mine, 2, D2H));
    HOLDS(host[0] == 1 && host[1] == 7);
    OK(cudaFree(mine));
}

CASE(peer_access_ends_with_a_reset) { // @finds unreachable-device-argument @varies
    OK(cudaMalloc(&mine, SIZE));      // @note
    OK(cudaSetDevice(1));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    sim_store<<<1, 1>>>(mine, 0);
    OK(cudaDeviceSynchronize());
    OK(cudaDeviceReset());
    if (!buggy)
        OK(cudaDeviceEnablePeerAccess(0, 0));
    sim_store<<<1, 1>>>(mine, 1); // @bug
    TRY(cudaDeviceSynchronize());
    if (!buggy)
        OK(cudaFree(mine));
}

CASE(peer_comes_back_after_its_reset) {
    OK(cudaMalloc(&mine, SIZE));
    for (int round = 0; round < 3; round++) {
        OK(cudaSetDevice(1));
        OK(cudaMalloc(&theirs, SIZE));
        OK(cudaMemset(theirs, 7, SIZE));
        OK(cudaSetDevice(0));
        cudaError_t status = cudaDeviceEnablePeerAccess(1, 0);
        HOLDS(status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled);
        sim_store<<<1, 1>>>(theirs, SIZE - 1);
        OK(cudaMemcpyPeer(mine, 0, theirs, 1, SIZE));
        OK(cudaMemcpy(host, mine + SIZE - 2, 2, D2H));
        HOLDS(host[0] == 7 && host[1] == 1);
        OK(cudaSetDevice(1));
        OK(cudaDeviceReset());
    }
    OK(cudaFree(mine));
}

CASE(copy_between_devices) { // @finds copy-out-of-bounds
    OK(cudaMalloc(&mine, 2 * SIZE));
    OK(cudaSetDevice(1));
    OK(cudaMalloc(&theirs, SIZE));                         // @note
    TRY(cudaMemcpyPeer(theirs, 1, mine, 0, SIZE + buggy)); // @bug
    OK(cudaFree(mine));
    OK(cudaFree(theirs));
}

// A reset ends the primary context only, not another on the same device.
CASE(contexts_end_one_at_a_time) { // @finds use-after-reset
    CUcontext contexts[2];
    CUdeviceptr blocks[2];
    OK(cudaFree(NULL));
    for (int device = 0; device < 2; device++) {
#if CUDA_VERSION >= 13000
        OK(cuCtxCreate(&contexts[device], NULL, 0, device));
#else
        OK(cuCtxCreate(&contexts[device], 0, device));
#endif
        OK(cuMemAlloc(&blocks[device], SIZE)); // @note
    }
    reset_device_1();
    OK(cuCtxSetCurrent(contexts[1]));
    OK(cuCtxDestroy(contexts[0])); // @note
    OK(cuMemsetD8(blocks[1], 0, SIZE));
    TRY(cuMemcpyDtoH(host, blocks[!buggy], SIZE)); // @bug
    OK(cuCtxDestroy(contexts[1]));
}
