/* Writes that stray from a buffer without a fault, and correct programs around the padding. */
#include <cuda.h>
#include <cuda_runtime.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"
#include "played.cuh"

/* For lines that are blamed by a report that is not about their call. */
#define ALLOCATE cudaMalloc
#define FREE cudaFree

static char *p, *q;

static cudaStream_t new_stream(void) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

/* Leaves no later chance to check. */
static void leave_at_once(void) {
    puts("done");
    _exit(0);
}

CASE(seen_at_device_wait) {                   // @finds write-past-end
    OK(cudaMalloc(&p, SIZE));                 // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug @says 1 byte was written just past the end
    OK(cudaDeviceSynchronize());              // @says 4096-byte device buffer, at offset 4096
    leave_at_once();
}

CASE(seen_at_stream_wait) { // @finds write-past-end
    cudaStream_t stream = new_stream();
    OK(cudaMalloc(&p, 1000));                                // @note
    sim_store<<<1, 1, 0, stream>>>(p + 8, buggy ? 1032 : 0); // @bug @says 40 bytes past the end
    OK(cudaStreamSynchronize(stream));
    leave_at_once();
}

CASE(seen_at_copy) {                    // @finds write-past-end
    OK(cudaMalloc(&p, 100));            // @note
    sim_store<<<1, 1>>>(p, 99 + buggy); // @bug
    OK(cudaMemcpy(host, p, 100, D2H));
    leave_at_once();
}

CASE(seen_at_free) {                             // @finds write-past-end
    OK(cudaMalloc(&p, LARGE + 512));             // @note
    sim_store<<<1, 1>>>(p, LARGE + 511 + buggy); // @bug
    OK(cudaFree(p));
    leave_at_once();
}

CASE(seen_at_reset) {                         // @finds write-past-end
    OK(cudaMalloc(&p, SIZE));                 // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
    OK(cudaDeviceReset());
    leave_at_once();
}

CASE(seen_at_exit) {                          // @finds write-past-end
    OK(cudaMalloc(&p, SIZE));                 // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
}

CASE(after_reset) { // @finds write-past-end
    for (int life = 0; life < 2; life++) {
        OK(cudaMalloc(&p, SIZE));                        // @note
        sim_store<<<1, 1>>>(p, SIZE - 1 + buggy * life); // @bug
        OK(cudaDeviceReset());
    }
}

CASE(context_destroyed) { // @finds write-past-end
    CUcontext context;
    OK(cuInit(0));
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&context, NULL, 0, 0));
#else
    OK(cuCtxCreate(&context, 0, 0));
#endif
    OK(cudaMalloc(&p, SIZE));                 // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
    OK(cuCtxDestroy(context));
    leave_at_once();
}

CASE(pitched) { // @finds write-past-end
    size_t pitch;
    OK(cudaMallocPitch(&p, &pitch, 100, 10));       // @note
    sim_store<<<1, 1>>>(p, pitch * 10 - 1 + buggy); // @bug
    OK(cudaFree(p));
}

CASE(pinned) {                                // @finds write-past-end
    OK(cudaMallocHost(&p, SIZE));             // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug @says pinned host buffer
    OK(cudaFreeHost(p));
}

CASE(earlier_launches_are_cleared) { // @finds write-past-end
    OK(cudaMalloc(&p, SIZE));        // @note
    OK(cudaMalloc(&q, SIZE));
    sim_store<<<1, 1>>>(p, 0);
    OK(cudaDeviceSynchronize());
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
    sim_store<<<1, 1>>>(q, 0);
    OK(cudaDeviceSynchronize());
}

CASE(several_suspects) {                      // @finds write-past-end
    OK(ALLOCATE(&p, SIZE));                   // @bug
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @note
    sim_load<<<1, 1>>>(p, 0);                 // @note
    OK(cudaDeviceSynchronize());
}

CASE(no_suspect) {          // @finds write-past-end
    OK(ALLOCATE(&p, SIZE)); // @bug
    OK(cudaMalloc(&q, SIZE));
    sim_store<<<1, 1>>>(q, p - q + SIZE - 1 + buggy);
    OK(cudaDeviceSynchronize());
}

CASE(in_a_loop) { // @finds write-past-end
    for (int turn = 0; turn < 60; turn++) {
        OK(cudaMalloc(&p, SIZE));                 // @note
        sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
        if (turn % 2)
            sim_load<<<1, 1>>>(p, 0);
        OK(cudaFree(p));
    }
}

CASE(among_thousands) { // @finds write-past-end
    static char *blocks[3000];
    for (char *&block : blocks)
        OK(cudaMalloc(&block, 512));                // @note
    sim_store<<<1, 1>>>(blocks[2900], 511 + buggy); // @bug
    OK(cudaDeviceSynchronize());
    leave_at_once();
}

CASE(through_a_neighbour) {  // @finds write-past-end
    OK(cudaMalloc(&p, 400)); // @note
    OK(cudaMalloc(&q, 400));
    HOLDS(q == p + 512);
    for (long offset = 0; offset < (buggy ? 1000 : 400); offset++)
        sim_store<<<1, 1>>>(p, offset); // @bug @says at least 112 bytes
    OK(cudaFree(q));
    OK(cudaFree(p));
}

CASE(before_start) { // @finds write-before-start
    OK(cudaMalloc(&q, SIZE));
    OK(cudaMalloc(&p, SIZE));       // @note
    sim_store<<<1, 1>>>(p, -buggy); // @bug
    OK(cudaDeviceSynchronize());
}

CASE(in_a_graph) { // @finds write-past-end
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    OK(cudaMalloc(&p, SIZE));                            // @note
    sim_store<<<1, 1, 0, stream>>>(p, SIZE - 1 + buggy); // @bug
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph, 0));
    OK(cudaGraphLaunch(replay, stream)); // @note
    OK(cudaStreamSynchronize(stream));
}

CASE(after_another_stream_was_waited_for) { // @finds write-past-end
    cudaStream_t slow = new_stream(), quick = new_stream();
    char *flag;
    OK(cudaMallocHost(&flag, 1));
    OK(cudaMalloc(&p, SIZE)); // @note
    OK(cudaMalloc(&q, SIZE));
    /* The first launch of a kernel may wait for the device. */
    sim_store<<<1, 1>>>(q, 0);
    OK(cudaDeviceSynchronize());
    *flag = 0;
    sim_spin<<<1, 1, 0, slow>>>(flag, 0);
    sim_store<<<1, 1, 0, slow>>>(p, SIZE - 1 + buggy); // @bug
    sim_store<<<1, 1, 0, quick>>>(q, 0);
    OK(cudaStreamSynchronize(quick));
    *(volatile char *)flag = 1;
    OK(cudaStreamSynchronize(slow));
    leave_at_once();
}

CASE(into_freed) { // @finds use-after-free
    OK(cudaMalloc(&q, SIZE));
    OK(cudaMalloc(&p, 200000)); // @note
    if (buggy)
        OK(FREE(p)); // @bug @says at offset 150000
    sim_store<<<1, 1>>>(q, p - q + 150000);
    OK(cudaDeviceSynchronize());
}

CASE(freed_argument) { // @finds use-after-free
    OK(cudaMalloc(&q, SIZE));
    OK(cudaMalloc(&p, SIZE)); // @note
    if (buggy)
        OK(cudaFree(p));       // @note
    sim_store<<<1, 1>>>(p, 8); // @bug
    OK(cudaDeviceSynchronize());
}

CASE(copy_into_padding) {     // @finds copy-out-of-bounds
    OK(cudaMalloc(&p, 1000)); // @note
    sim_load<<<1, 1>>>(p, 0);
    TRY(cudaMemcpy(p, host, 1000 + buggy, H2D));                // @bug
    TRY(cudaMemcpyAsync(host, p + 1, 999 + buggy, D2H));        // @bug
    TRY(cudaMemcpy(p + 999 + 5 * buggy, host, 1, H2D));         // @bug
    TRY(cudaMemcpy2D(p, 100 + buggy, host, 100, 100, 10, H2D)); // @bug
    OK(cudaMemcpy(p + 1000, host, 0, H2D));
    OK(cudaFree(p));
}

static void print_answers(char *block, size_t offset) {
    CUdeviceptr address = (CUdeviceptr)block + offset, base = (CUdeviceptr)block;
    size_t range = 0, one = 0, listed = 0;
    unsigned type = 0;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *places[] = {&type, &listed};
    OK(cuPointerGetAttributes(2, names, places, address));
    int code = cuPointerGetAttribute(&one, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
    if (type)
        OK(cuMemGetAddressRange(&base, &range, address));
    HOLDS(base == (CUdeviceptr)block);
    printf("at %zu: type %u, code %d, sizes %zu %zu %zu\n", offset, type, code, range, one, listed);
}

CASE(sizes_are_native) {
    const size_t sizes[] = {1, 500, 512, SIZE, 1 << 18, 1 << 20, (1 << 20) + 1, LARGE - 8, LARGE};
    for (size_t size : sizes) {
        OK(cudaMalloc(&p, size));
        HOLDS((uintptr_t)p % (size > 1 << 20 ? 2 << 20 : 512) == 0);
        print_answers(p, 0);
        print_answers(p, size - 1);
        if (size % 512)
            print_answers(p, size);
    }
    size_t pitch;
    OK(cudaMallocPitch(&p, &pitch, 100, 10));
    print_answers(p, pitch);
    OK(cudaMallocHost(&p, 1000));
    print_answers(p, 999);
}

// Another process on the GPU would change the free memory, so these two need the simulator.
CASE(no_granule_is_added) {
    const size_t sizes[] = {1 << 20, 2 << 20, (2 << 20) - 8, 20 << 20};
    for (size_t size : sizes) {
        size_t before, after, total;
        OK(cudaMemGetInfo(&before, &total));
        for (int i = 0; i < 8; i++)
            OK(cudaMalloc(&p, size));
        OK(cudaMemGetInfo(&after, &total));
        printf("%zu: %zu\n", size, before - after);
    }
}

CASE(free_memory_is_native) {
    size_t before, after, total;
    OK(cudaMalloc(&q, LARGE));
    sim_store<<<1, 1>>>(q, 0);
    OK(cudaDeviceSynchronize());
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&p, LARGE + 8));
    sim_store<<<1, 1>>>(p, 0);
    OK(cudaFree(p));
    OK(cudaMemGetInfo(&after, &total));
    printf("%zu\n", before - after);
}

CASE(pinned_pages_stay_aligned) {
    for (int i = 0; i < 4; i++) {
        OK(cudaMallocHost(&p, 16 * SIZE));
        printf("%d\n", (int)((uintptr_t)p % SIZE));
    }
}

CASE(last_bytes_can_be_had) {
    for (int i = 0; i < 3; i++)
        OK(cudaMalloc(&p, 1 << 20));
    OK(cudaMalloc(&p, (1 << 20) - SIZE - 100));
    OK(cudaMalloc(&p, SIZE));
}

CASE(importer_sees_the_size) {
    const size_t sizes[] = {1000, SIZE, LARGE + 8};
    cudaIpcMemHandle_t handle;
    int channel[2], status;
    OK(pipe(channel));
    pid_t child = fork();
    for (size_t size : sizes) {
        if (child) {
            OK(cudaMalloc(&p, size));
            sim_store<<<1, 1>>>(p, 0);
            OK(cudaIpcGetMemHandle(&handle, p));
            HOLDS(write(channel[1], &handle, sizeof handle) == sizeof handle);
            continue;
        }
        close(channel[1]);
        HOLDS(read(channel[0], &handle, sizeof handle) == sizeof handle);
        OK(cudaIpcOpenMemHandle((void **)&p, handle, cudaIpcMemLazyEnablePeerAccess));
        size_t range;
        OK(cuMemGetAddressRange(NULL, &range, (CUdeviceptr)p));
        printf("%zu: %zu\n", size, range);
        OK(cudaMemset(p, 0, range));
        OK(cudaDeviceSynchronize());
        OK(cudaIpcCloseMemHandle(p));
    }
    if (!child)
        _exit(0);
    HOLDS(waitpid(child, &status, 0) == child && status == 0);
    OK(cudaFree(p));
}

static void *launch_and_wait(void *stream) {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    sim_store<<<1, 1, 0, (cudaStream_t)stream>>>(q, 0);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    HOLDS(mode == cudaStreamCaptureModeGlobal);
    return NULL;
}

CASE(painting_spares_a_capture) {
    cudaStream_t captured = new_stream(), other = new_stream();
    cudaGraph_t graph;
    pthread_t thread;
    size_t nodes;
    OK(cudaMalloc(&q, SIZE));
    OK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    OK(pthread_create(&thread, NULL, launch_and_wait, other));
    OK(pthread_join(thread, NULL));
    sim_store<<<1, 1, 0, captured>>>(q, 0);
    OK(cudaStreamEndCapture(captured, &graph));
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    HOLDS(nodes == 1);
    OK(cudaDeviceSynchronize());
}

CASE(beside_a_spinning_kernel) {
    cudaStream_t slow = new_stream(), quick = new_stream();
    cudaEvent_t ended;
    char *flag, *blocks[4];
    OK(cudaEventCreate(&ended));
    OK(cudaMallocHost(&flag, 1));
    OK(cudaMalloc(&p, SIZE));
    sim_store<<<1, 1>>>(p, 0);
    OK(cudaDeviceSynchronize());
    *flag = 0;
    sim_spin<<<1, 1, 0, slow>>>(flag, 0);
    OK(cudaEventRecord(ended, slow));
    for (char *&block : blocks) {
        OK(cudaMalloc(&block, SIZE));
        sim_store<<<1, 1, 0, quick>>>(block, SIZE - 1);
        OK(cudaStreamSynchronize(quick));
    }
    HOLDS(cudaEventQuery(ended) == cudaErrorNotReady);
    *(volatile char *)flag = 1;
    OK(cudaDeviceSynchronize());
}

CASE(fork_child_checks_nothing) { // @finds write-past-end
    int status;
    OK(cudaMalloc(&p, SIZE));                 // @note
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
    pid_t child = fork();
    if (!child)
        exit(0);
    HOLDS(waitpid(child, &status, 0) == child);
    OK(cudaFree(p));
}

static void *churn(void *) {
    cudaStream_t stream = new_stream();
    for (int turn = 0; turn < 100; turn++) {
        char *block, last = 0;
        size_t size = 256 * (1 + turn % 7);
        OK(cudaMalloc(&block, size));
        sim_store<<<1, 1, 0, stream>>>(block, size - 1);
        OK(cudaMemcpyAsync(&last, block + size - 1, 1, D2H, stream));
        OK(cudaStreamSynchronize(stream));
        HOLDS(last == 1);
        OK(cudaFree(block));
    }
    return NULL;
}

CASE(threads_reuse_addresses) {
    pthread_t threads[4];
    for (pthread_t &thread : threads)
        OK(pthread_create(&thread, NULL, churn, NULL));
    for (pthread_t thread : threads)
        OK(pthread_join(thread, NULL));
}

CASE(by_a_peer) { // @finds write-past-end
    int devices;
    OK(cudaGetDeviceCount(&devices));
    OK(cudaMalloc(&p, SIZE)); // @note
    if (devices > 1) {
        OK(cudaSetDevice(1));
        OK(cudaDeviceEnablePeerAccess(0, 0));
    }
    sim_store<<<1, 1>>>(p, SIZE - 1 + buggy); // @bug
    OK(cudaDeviceSynchronize());
}
