/* Copies and memsets through the runtime. */
#include <cuda_runtime_api.h>

#include "case.h"

enum {
    ROW = 512,
    ROWS = SIZE / ROW
};

static void *device, *other;

static cudaStream_t new_stream(void) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    return stream;
}

static struct cudaPitchedPtr volume(void *start, size_t pitch) {
    return (struct cudaPitchedPtr){start, pitch, ROW, ROWS / 2};
}

static struct cudaMemcpy3DParms upload_3d(struct cudaPitchedPtr target, size_t depth) {
    return (struct cudaMemcpy3DParms){.srcPtr = volume(host, ROW),
                                      .dstPtr = target,
                                      .extent = {ROW, ROWS / 2, depth},
                                      .kind = H2D};
}

CASE(one_byte_past_end) { // @finds copy-out-of-bounds
    cudaStream_t stream = new_stream();
    size_t size = SIZE + buggy;
    OK(cudaMalloc(&other, LARGE));
    OK(cudaMalloc(&device, SIZE));                                    // @note @says 4096
    TRY(cudaMemcpy(device, host, size, H2D));                         // @bug
    TRY(cudaMemcpy(host, device, size, D2H));                         // @bug
    TRY(cudaMemcpy(device, other, size, D2D));                        // @bug
    TRY(cudaMemcpy(other, device, size, D2D));                        // @bug
    TRY(cudaMemcpy(device, host, size, cudaMemcpyDefault));           // @bug
    TRY(cudaMemcpyAsync(device, host, size, H2D, stream));            // @bug
    TRY(cudaMemcpyAsync(host, device, size, D2H, NULL));              // @bug
    TRY(cudaMemcpyPeer(device, 0, other, 0, size));                   // @bug
    TRY(cudaMemcpyPeerAsync(other, 0, device, 0, size, stream));      // @bug
    TRY(cudaMemcpy((char *)device + SIZE - 8, host, 8 + buggy, H2D)); // @bug
}

CASE(past_end_into_neighbour) {   // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, 512)); // @note
    OK(cudaMalloc(&other, 512));
    TRY(cudaMemcpy(device, host, buggy ? 1024 : 512, H2D)); // @bug
}

CASE(loop_runs_off_the_end) {      // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, 1000)); // @note
    for (size_t row = 0; row < (buggy ? 13 : 10); row++)
        TRY(cudaMemcpy((char *)device + row * 100, host, 100, H2D)); // @bug
}

CASE(just_before_the_start) { // @finds copy-out-of-bounds
    OK(cudaMalloc(&other, 100));
    OK(cudaMalloc(&device, 1000)); // @note @says 4 bytes before the start
    TRY(cudaMemcpy((char *)device - (buggy ? 4 : 0), host, 100, H2D)); // @bug
}

CASE(size_wraps_around) {                                           // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, SIZE));                                  // @note
    TRY(cudaMemcpy((char *)device + 8, host, (size_t)-buggy, H2D)); // @bug
}

CASE(one_row_past_end) { // @finds copy-out-of-bounds
    cudaStream_t stream = new_stream();
    size_t pitch, rows = ROWS + buggy;
    OK(cudaMallocPitch(&device, &pitch, 300, ROWS));                          // @note
    TRY(cudaMemcpy2D(device, pitch, host, ROW, 300, rows, H2D));              // @bug
    TRY(cudaMemcpy2DAsync(host, ROW, device, pitch, 300, rows, D2H, stream)); // @bug
}

CASE(last_row_needs_no_padding) {                                      // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, SIZE - ROW + 100));                         // @note
    TRY(cudaMemcpy2D(device, ROW, host, ROW, 100 + buggy, ROWS, H2D)); // @bug
}

CASE(one_slice_past_end) { // @finds copy-out-of-bounds
    struct cudaPitchedPtr target;
    OK(cudaMalloc3D(&target, (struct cudaExtent){ROW, ROWS / 2, 2})); // @note
    struct cudaMemcpy3DParms deep = upload_3d(target, 2 + buggy), shifted = upload_3d(target, 1);
    shifted.dstPos.z = 1 + buggy;
    TRY(cudaMemcpy3D(&deep));                    // @bug
    TRY(cudaMemcpy3DAsync(&deep, new_stream())); // @bug
    TRY(cudaMemcpy3D(&shifted));                 // @bug
}

CASE(past_end_of_pinned) { // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, LARGE));
    OK(cudaHostAlloc(&other, SIZE, cudaHostAllocDefault)); // @note
    TRY(cudaMemcpy(other, device, SIZE + buggy, D2H));     // @bug
    TRY(cudaMemcpy(device, other, SIZE + buggy, H2D));     // @bug
}

CASE(past_end_of_registered) { // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, LARGE));
    OK(cudaHostRegister(host, SIZE, cudaHostRegisterDefault)); // @note
    TRY(cudaMemcpy(host, device, SIZE + buggy, D2H));          // @bug
}

CASE(past_end_of_stream_ordered) { // @finds copy-out-of-bounds
    cudaStream_t stream = new_stream();
    OK(cudaMallocAsync(&device, SIZE, stream));                    // @note
    TRY(cudaMemcpyAsync(device, host, SIZE + buggy, H2D, stream)); // @bug
}

CASE(memset_past_end) { // @finds memset-out-of-bounds
    cudaStream_t stream = new_stream();
    struct cudaExtent extent = {ROW, ROWS / 2, 2 + buggy};
    OK(cudaMalloc(&device, SIZE));                                     // @note @says 4096
    TRY(cudaMemset(device, 0, SIZE + buggy));                          // @bug
    TRY(cudaMemsetAsync((char *)device + buggy, 0, SIZE, stream));     // @bug
    TRY(cudaMemset2D(device, ROW, 0, ROW, ROWS + buggy));              // @bug
    TRY(cudaMemset2DAsync(device, ROW, 0, 100, ROWS + buggy, stream)); // @bug
    TRY(cudaMemset3D(volume(device, ROW), 0, extent));                 // @bug
    TRY(cudaMemset3DAsync(volume(device, ROW), 0, extent, stream));    // @bug
}

CASE(memset_past_end_of_graph_memory) { // @finds memset-out-of-bounds
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&device, SIZE, stream));            // @note
    TRY(cudaMemsetAsync(device, 0, SIZE + buggy, stream)); // @bug
    OK(cudaFreeAsync(device, stream));
    OK(cudaStreamEndCapture(stream, &graph));
}

CASE(pitch_in_elements) { // @finds bad-pitch
    size_t pitch = buggy ? ROW / 4 : ROW;
    OK(cudaMalloc(&device, SIZE)); // @note @says 128
    struct cudaMemcpy3DParms copy = upload_3d(volume(device, pitch), 2);
    TRY(cudaMemcpy2D(device, pitch, host, ROW, ROW, ROWS, H2D));            // @bug
    TRY(cudaMemcpy2DAsync(device, ROW, host, pitch, ROW, ROWS, H2D, NULL)); // @bug
    TRY(cudaMemcpy3D(&copy));                                               // @bug
    TRY(cudaMemset2D(device, pitch, 0, ROW, ROWS));                         // @bug
}

CASE(device_memory_on_host_side) { // @finds wrong-copy-kind
    OK(cudaMalloc(&other, SIZE));
    OK(cudaMalloc(&device, SIZE));                                            // @note
    TRY(cudaMemcpy(other, device, SIZE, buggy ? H2D : D2D));                  // @bug
    TRY(cudaMemcpyAsync(device, other, SIZE, buggy ? D2H : D2D, NULL));       // @bug
    TRY(cudaMemcpy2D(other, ROW, device, ROW, ROW, ROWS, buggy ? H2D : D2D)); // @bug
}

CASE(host_memory_on_device_side) {                          // @finds wrong-copy-kind
    OK(cudaMalloc(&device, SIZE));                          // @note
    TRY(cudaMemcpy(host, device, SIZE, buggy ? H2D : D2H)); // @bug
    TRY(cudaMemcpy(device, host, SIZE, buggy ? D2D : H2D)); // @bug
}

CASE(pinned_memory_on_either_side) {
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMallocHost(&other, SIZE));
    OK(cudaMemcpy(other, device, SIZE, D2D));
    OK(cudaMemcpy(other, host, SIZE, H2D));
    OK(cudaMemcpy(other, host, SIZE, cudaMemcpyHostToHost));
    OK(cudaMemcpy(host, host + SIZE, SIZE, cudaMemcpyDefault));
    OK(cudaMemset(other, 0, SIZE));
}

CASE(nothing_to_copy) {
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMemcpy(NULL, NULL, 0, H2D));
    OK(cudaMemcpy((char *)device + SIZE, host, 0, H2D));
    OK(cudaMemset(NULL, 0, 0));
    OK(cudaMemcpy2D(device, ROW, host, ROW, ROW, 0, H2D));
}

CASE(never_allocated) { // @finds null-pointer
    if (!buggy)
        OK(cudaMalloc(&device, LARGE));
    TRY(cudaMemcpy(device, host, SIZE, H2D));                  // @bug
    TRY(cudaMemcpyAsync(host, device, SIZE, D2H, NULL));       // @bug
    TRY(cudaMemcpy((char *)device + 64, host, SIZE, H2D));     // @bug
    TRY(cudaMemcpy2D(device, ROW, host, ROW, ROW, ROWS, H2D)); // @bug
    TRY(cudaMemset(device, 0, SIZE));                          // @bug
}

CASE(null_host_pointer) {                                    // @finds null-pointer
    OK(cudaMalloc(&device, SIZE));                           // @note
    TRY(cudaMemcpy(device, buggy ? NULL : host, SIZE, H2D)); // @bug @varies
}

CASE(memset_of_host_memory) { // @finds invalid-pointer
    OK(cudaMalloc(&device, SIZE));
    TRY(cudaMemset(buggy ? host : device, 0, SIZE)); // @bug
}

CASE(freed_small_block) {          // @finds use-after-free
    OK(cudaMalloc(&device, SIZE)); // @note
    if (buggy)
        OK(cudaFree(device));                                  // @note
    TRY(cudaMemcpy(device, host, SIZE, H2D));                  // @bug
    TRY(cudaMemcpyAsync(host, (char *)device + 8, 8, D2H, 0)); // @bug
    TRY(cudaMemcpy2D(device, ROW, host, ROW, ROW, ROWS, H2D)); // @bug
    TRY(cudaMemset(device, 0, SIZE));                          // @bug
}

CASE(freed_large_block) {           // @finds use-after-free
    OK(cudaMalloc(&device, LARGE)); // @note
    if (buggy)
        OK(cudaFree(device));                 // @note
    TRY(cudaMemcpy(host, device, SIZE, D2H)); // @bug
}

CASE(freed_with_direction_left_open) { // @finds use-after-free
    OK(cudaMalloc(&device, LARGE));    // @note
    if (buggy)
        OK(cudaFree(device));                               // @note
    TRY(cudaMemcpy(host, device, SIZE, cudaMemcpyDefault)); // @bug @varies
}

CASE(freed_and_same_size_allocated) { // @finds use-after-free
    OK(cudaMalloc(&device, SIZE));    // @note
    OK(cudaFree(device));             // @note
    OK(cudaMalloc(&other, SIZE));
    TRY(cudaMemset(buggy ? device : other, 0, SIZE)); // @bug @varies
}

CASE(freed_and_used_between_allocations) { // @finds use-after-free
    OK(cudaMalloc(&device, SIZE));         // @note
    if (buggy)
        OK(cudaFree(device));         // @note
    TRY(cudaMemset(device, 0, SIZE)); // @bug
    OK(cudaMalloc(&other, SIZE));
    TRY(cudaMemset(device, 0, SIZE)); // @bug @varies
    OK(cudaFree(other));
}

CASE(freed_stream_ordered) { // @finds use-after-free
    cudaStream_t stream = new_stream();
    OK(cudaMallocAsync(&device, SIZE, stream)); // @note
    if (buggy)
        OK(cudaFreeAsync(device, stream));         // @note
    TRY(cudaMemsetAsync(device, 0, SIZE, stream)); // @bug
}

CASE(freed_pinned) { // @finds use-after-free
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMallocHost(&other, SIZE)); // @note
    if (buggy)
        OK(cudaFreeHost(other));               // @note
    TRY(cudaMemcpy(device, other, SIZE, H2D)); // @bug @varies
}

CASE(unregistered_memory_is_ordinary_again) {
    OK(cudaMalloc(&device, LARGE));
    OK(cudaHostRegister(host, SIZE, cudaHostRegisterDefault));
    OK(cudaHostUnregister(host));
    OK(cudaMemcpy(device, host, sizeof host, H2D));
}

CASE(large_address_used_again) {
    for (size_t size = LARGE; size < LARGE + 4; size++) {
        OK(cudaMalloc(&device, size));
        OK(cudaMemset(device, 0, size));
        OK(cudaFree(device));
    }
}

CASE(lost_to_reset) {              // @finds use-after-reset
    OK(cudaMalloc(&device, SIZE)); // @note
    OK(cudaDeviceReset());         // @note
    if (!buggy)
        OK(cudaMalloc(&device, SIZE));
    TRY(cudaMemcpy(device, host, SIZE, H2D)); // @bug
    TRY(cudaMemset(device, 0, SIZE));         // @bug
    TRY(cudaFree(device));                    // @bug
}
