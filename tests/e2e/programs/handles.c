/* Streams, events and captures. */
#include <cuda_runtime_api.h>
#include <pthread.h>

#include "case.h"

static void *device;
static cudaStream_t stream;
static cudaEvent_t event;
static cudaGraph_t graph;

CASE(copy_on_destroyed_stream) { // @finds destroyed-stream
    OK(cudaMalloc(&device, SIZE));
    OK(cudaStreamCreate(&stream)); // @note
    if (buggy)
        OK(cudaStreamDestroy(stream));                     // @note
    TRY(cudaMemcpyAsync(device, host, SIZE, H2D, stream)); // @bug @varies
}

CASE(stream_destroyed_twice) {                                           // @finds destroyed-stream
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, 0)); // @note
    if (buggy)
        OK(cudaStreamDestroy(stream)); // @note
    TRY(cudaStreamDestroy(stream));    // @bug @varies
}

CASE(stream_lost_to_reset) {       // @finds destroyed-stream
    OK(cudaStreamCreate(&stream)); // @note
    if (buggy)
        OK(cudaDeviceReset());          // @note
    TRY(cudaStreamSynchronize(stream)); // @bug @varies
}

CASE(record_destroyed_event) {   // @finds destroyed-event
    OK(cudaEventCreate(&event)); // @note
    if (buggy)
        OK(cudaEventDestroy(event));   // @note
    TRY(cudaEventRecord(event, NULL)); // @bug @varies
}

CASE(wait_for_destroyed_event) { // @finds destroyed-event
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)); // @note
    OK(cudaEventRecord(event, NULL));
    if (buggy)
        OK(cudaEventDestroy(event));            // @note
    TRY(cudaStreamWaitEvent(stream, event, 0)); // @bug @varies
}

CASE(handles_used_again) {
    for (int round = 0; round < 100; round++) {
        OK(cudaStreamCreate(&stream));
        OK(cudaEventCreate(&event));
        OK(cudaEventRecord(event, stream));
        OK(cudaStreamSynchronize(stream));
        OK(cudaEventDestroy(event));
        OK(cudaStreamDestroy(stream));
    }
    OK(cudaStreamSynchronize(cudaStreamLegacy));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
}

CASE(wait_during_capture) { // @finds capture-broken
    OK(cudaMalloc(&device, SIZE));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); // @note
    if (buggy)
        TRY(cudaDeviceSynchronize()); // @bug
    TRY(cudaMemsetAsync(device, 0, SIZE, stream));
    TRY(cudaStreamEndCapture(stream, &graph));
}

CASE(graph_of_a_broken_capture) { // @finds capture-broken
    cudaGraphExec_t executable = NULL;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); // @note
    if (buggy)
        TRY(cudaStreamSynchronize(stream)); // @bug
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaGraphInstantiate(&executable, graph, 0));
    TRY(cudaGraphLaunch(executable, stream));
    TRY(cudaGraphExecDestroy(executable));
    TRY(cudaGraphDestroy(graph));
}

static void *allocate(void *unused) {
    TRY(cudaMalloc(&device, SIZE));
    return unused;
}

CASE(allocation_during_capture) { // @finds capture-broken
    OK(cudaStreamCreate(&stream));
    enum cudaStreamCaptureMode mode =
        buggy ? cudaStreamCaptureModeThreadLocal : cudaStreamCaptureModeRelaxed;
    OK(cudaStreamBeginCapture(stream, mode)); // @note
    TRY(cudaMalloc(&device, SIZE));           // @bug
    TRY(cudaStreamEndCapture(stream, &graph));
}

CASE(free_during_capture) { // @finds capture-broken
    OK(cudaMalloc(&device, SIZE));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); // @note
    if (buggy)
        TRY(cudaFree(device)); // @bug
    TRY(cudaStreamEndCapture(stream, &graph));
    OK(cudaMemset(device, 0, SIZE));
}

CASE(other_thread_allocates_during_local_capture) {
    pthread_t thread;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    OK(pthread_create(&thread, NULL, allocate, NULL));
    OK(pthread_join(thread, NULL));
    OK(cudaStreamEndCapture(stream, &graph));
}
