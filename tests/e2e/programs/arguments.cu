// Kernel arguments that are wrong, or only look it. No kernel uses them, so none faults.
#include "case.h"

#include <cstdint>
#include <cstdlib>
#include <pthread.h>

struct View {
    int count;
    float *data;
};

__device__ float table[16];
static float *device, *other;

__global__ void takes(int, const float *) {
}

__global__ void takes_view(View) {
}

__global__ void takes_number(uint64_t) {
}

__global__ void allocates(float **result) {
    *result = (float *)malloc(SIZE);
}

extern "C" __global__ void untyped(float *) {
}

template <typename Body> __global__ void for_each(Body) {
}

namespace cub {
__global__ void of_a_library(float *, View) {
}
} // namespace cub

static void *pass_own_stack(void *) {
    float local[4];
    takes<<<1, 1>>>(0, buggy ? local : nullptr);
    return nullptr;
}

CASE(heap_pointer) { // @finds host-pointer-argument
    float *heap = (float *)malloc(SIZE);
    OK(cudaMalloc(&device, SIZE));
    for (int i = 0; i < 100; i++)
        takes<<<1, 1>>>(i, buggy ? heap : device); // @bug @says argument 2 (float const*)
    OK(cudaDeviceSynchronize());                   // @says host heap
}

CASE(stack_pointer) { // @finds host-pointer-argument
    float local[4];
    takes<<<1, 1>>>(0, buggy ? local : nullptr); // @bug @says host stack
}

CASE(global_pointer_by_each_kind_of_launch) { // @finds host-pointer-argument
    int count = 0;
    float *pointer = buggy ? (float *)host : nullptr;
    void *arguments[] = {&count, &pointer};
    cudaLaunchConfig_t config = {1, 1};
    OK(cudaLaunchKernel((void *)takes, 1, 1, arguments));            // @bug @says host global
    OK(cudaLaunchKernelExC(&config, (void *)takes, arguments));      // @bug
    OK(cudaLaunchCooperativeKernel((void *)takes, 1, 1, arguments)); // @bug
}

CASE(symbol_by_name) { // @finds host-pointer-argument
    OK(cudaGetSymbolAddress((void **)&device, table));
    takes<<<1, 1>>>(0, buggy ? table : device); // @bug @says cudaGetSymbolAddress
}

CASE(address_of_the_pointer) {                             // @finds host-pointer-argument
    OK(cudaMalloc(&device, SIZE));                         // @note
    takes<<<1, 1>>>(0, buggy ? (float *)&device : device); // @bug @says an & too many
}

CASE(no_longer_registered) { // @finds host-pointer-argument
    float *heap = (float *)aligned_alloc(SIZE, SIZE);
    OK(cudaHostRegister(heap, SIZE, cudaHostRegisterDefault));
    for (int i = 0; i < 1 + buggy; i++) {
        takes<<<1, 1>>>(0, heap); // @bug
        OK(cudaDeviceSynchronize());
        if (!i)
            OK(cudaHostUnregister(heap));
    }
}

CASE(freed_after_a_good_launch) {  // @finds use-after-free
    OK(cudaMalloc(&device, SIZE)); // @note
    for (int i = 0; i < 1 + buggy; i++) {
        takes<<<1, 1>>>(0, device + 100); // @bug @says 4096-byte
        if (!i)
            OK(cudaFree(device)); // @note
    }
}

CASE(freed_large_buffer) {                        // @finds use-after-free
    OK(cudaMalloc(&device, LARGE));               // @note
    OK(cudaFree(device));                         // @note
    takes<<<1, 1>>>(0, buggy ? device : nullptr); // @bug
}

CASE(freed_pinned_buffer) {                       // @finds use-after-free
    OK(cudaMallocHost(&device, SIZE));            // @note
    OK(cudaFreeHost(device));                     // @note
    takes<<<1, 1>>>(0, buggy ? device : nullptr); // @bug @says pinned
}

CASE(freed_pointer_for_a_librarys_kernel) { // @finds use-after-free
    OK(cudaMalloc(&device, SIZE));          // @note
    OK(cudaFree(device));                   // @note
    cub::of_a_library<<<1, 1>>>((float *)host, View{});
    cub::of_a_library<<<1, 1>>>(buggy ? device : nullptr, View{}); // @bug
}

CASE(inside_a_freed_large_buffer) { // @finds use-after-free
    OK(cudaMalloc(&device, LARGE)); // @note
    takes<<<1, 1>>>(0, device + SIZE);
    OK(cudaFree(device)); // @note
    takes<<<1, 1>>>(0, nullptr);
    takes<<<1, 1>>>(0, buggy ? device + SIZE : nullptr); // @bug
}

// On the simulator the kernel does not run, and its result is a guess at what a GPU gives.
CASE(device_heap_where_a_buffer_was) {
    float **result;
    OK(cudaMallocHost(&result, sizeof *result));
    OK(cudaMalloc(&device, 16 * LARGE));
    OK(cudaFree(device));
    *result = device + LARGE;
    allocates<<<1, 1>>>(result);
    OK(cudaDeviceSynchronize());
    takes<<<1, 1>>>(0, *result);
}

CASE(freed_word_in_a_struct) {                             // @finds freed-argument
    OK(cudaMalloc(&device, SIZE));                         // @note
    OK(cudaFree(device));                                  // @note
    takes_view<<<1, 1>>>(View{1, buggy ? device : other}); // @bug @says byte 8 of argument 1 (View)
}

CASE(freed_word_without_types) {               // @finds freed-argument
    OK(cudaMalloc(&device, SIZE));             // @note
    OK(cudaFree(device));                      // @note
    untyped<<<1, 1>>>(buggy ? device : other); // @bug @says argument 1
}

CASE(words_that_may_never_be_used) {
    OK(cudaMalloc(&device, SIZE));
    OK(cudaFree(device));
    float *freed = device;
    takes_view<<<1, 1>>>(View{1, (float *)host});
    takes_view<<<1, 1>>>(View{1, freed + 1});
    takes_number<<<1, 1>>>((uint64_t)host);
    takes_number<<<1, 1>>>((uint64_t)freed);
    untyped<<<1, 1>>>((float *)host);
    for_each<<<1, 1>>>([freed] __device__() { return freed; });
    cub::of_a_library<<<1, 1>>>((float *)host, View{1, freed});
    OK(cudaDeviceSynchronize());
}

CASE(pointers_that_are_fine) {
    float *pinned, *pooled;
    OK(cudaMallocHost(&pinned, SIZE));
    OK(cudaMallocAsync(&pooled, SIZE, 0));
    for (float *pointer : {pinned, pinned + SIZE / 4, pooled, (float *)1, (float *)-1, other})
        takes<<<1, 1>>>(0, pointer);
    OK(cudaFreeAsync(pooled, 0));
    OK(cudaDeviceSynchronize());
}

// Whichever way addresses grow, each buffer that is left has freed ones on both sides.
CASE(ends_that_touch_freed_neighbours) {
    for (size_t size : {size_t{SIZE}, size_t{LARGE}}) {
        float *buffers[5];
        for (float *&buffer : buffers)
            OK(cudaMalloc(&buffer, size));
        for (int i = 0; i < 5; i += 2)
            OK(cudaFree(buffers[i]));
        for (int i = 1; i < 5; i += 2) {
            takes<<<1, 1>>>(0, buffers[i] + size / sizeof(float));
            takes<<<1, 1>>>(0, buffers[i] - 1);
        }
    }
}

CASE(stack_of_a_thread) {
    pthread_t thread;
    buggy = case_argument && *case_argument == 'b';
    OK(pthread_create(&thread, nullptr, pass_own_stack, nullptr));
    OK(pthread_join(thread, nullptr));
}

static cudaStream_t stream;
static cudaGraph_t graph;
static cudaGraphExec_t executable;
static cudaGraphNode_t node;

static void begin_capture() {
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

static void instantiate() {
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
}

static cudaGraph_t captured(float *pointer) {
    cudaGraph_t made;
    begin_capture();
    takes<<<1, 1, 0, stream>>>(0, pointer);
    OK(cudaStreamEndCapture(stream, &made));
    return made;
}

static const cudaKernelNodeParams *node_taking(float *pointer) {
    static int count;
    static float *kept;
    static void *arguments[] = {&count, &kept};
    static const cudaKernelNodeParams params = {(void *)takes, 1, 1, 0, arguments};
    kept = pointer;
    return &params;
}

static void add_node(float *pointer) {
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, node_taking(pointer)));
}

static void replay() {
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
}

CASE(replay_after_a_free) {         // @finds use-after-free
    OK(cudaMalloc(&device, LARGE)); // @note
    begin_capture();
    takes<<<1, 1, 0, stream>>>(1, other);
    takes<<<1, 1, 0, stream>>>(0, device); // @note
    takes<<<1, 1, 0, stream>>>(2, device);
    OK(cudaStreamEndCapture(stream, &graph));
    captured(device);
    instantiate();
    OK(cudaGraphDestroy(graph));
    replay();
    if (buggy)
        OK(cudaFree(device));                // @note
    OK(cudaGraphLaunch(executable, stream)); // @bug @says capture it again
    OK(cudaMalloc(&other, SIZE));
    OK(cudaFree(other));
    replay();
}

// The new buffer may well end where the first one starts.
CASE(replay_after_replacing_a_buffer) { // @finds use-after-free
    float *gap;
    OK(cudaMalloc(&gap, LARGE));
    OK(cudaMalloc(&device, LARGE)); // @note
    graph = captured(device);
    instantiate();
    OK(cudaFree(gap));
    OK(cudaMalloc(&other, LARGE));
    if (buggy)
        OK(cudaFree(device));                // @note
    OK(cudaGraphLaunch(executable, stream)); // @bug
}

CASE(node_in_a_clone_in_a_child) { // @finds host-pointer-argument
    cudaGraph_t original, clone;
    const cudaKernelNodeParams *params = node_taking(buggy ? (float *)host : nullptr);
    OK(cudaGraphCreate(&original, 0));
    OK(cudaGraphAddKernelNode(&node, original, nullptr, 0, params)); // @note
    OK(cudaGraphClone(&clone, original));
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, clone));
    instantiate();
    OK(cudaGraphLaunch(executable, stream)); // @bug
}

CASE(node_set_to_a_freed_buffer) { // @finds use-after-free
    OK(cudaMalloc(&device, SIZE)); // @note
    OK(cudaFree(device));          // @note
    add_node(nullptr);
    instantiate();
    replay();
    const cudaKernelNodeParams *params = node_taking(buggy ? device : nullptr);
    OK(cudaGraphExecKernelNodeSetParams(executable, node, params)); // @note
    OK(cudaGraphLaunch(executable, stream));                        // @bug
}

CASE(node_enabled_again) {         // @finds use-after-free
    OK(cudaMalloc(&device, SIZE)); // @note
    add_node(device);
    instantiate();
    OK(cudaGraphNodeSetEnabled(executable, node, 0));
    OK(cudaFree(device)); // @note
    replay();
    OK(cudaGraphNodeSetEnabled(executable, node, buggy));
    OK(cudaGraphLaunch(executable, stream)); // @bug
}

CASE(graphs_that_were_put_right) {
    cudaGraphExecUpdateResultInfo result;
    OK(cudaMalloc(&device, SIZE));
    OK(cudaFree(device));

    add_node(device);
    OK(cudaGraphKernelNodeSetParams(node, node_taking(nullptr)));
    instantiate();
    replay();

    add_node((float *)host);
    OK(cudaGraphDestroyNode(node));
    instantiate();
    replay();

    add_node(device);
    instantiate();
    OK(cudaGraphExecUpdate(executable, captured(nullptr), &result));
    replay();
    OK(cudaGraphExecUpdate(executable, captured(device), &result));
    OK(cudaGraphExecKernelNodeSetParams(executable, node, node_taking(nullptr)));
    replay();

    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, captured(device)));
    instantiate();
    OK(cudaGraphExecChildGraphNodeSetParams(executable, node, captured(nullptr)));
    replay();
}

CASE(memory_that_the_graph_owns) {
    begin_capture();
    OK(cudaMallocAsync(&device, SIZE, stream));
    takes<<<1, 1, 0, stream>>>(0, device);
    OK(cudaFreeAsync(device, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    instantiate();
    replay();
    replay();
}

CASE(peer_without_access) {        // @finds unreachable-device-argument
    OK(cudaMalloc(&device, SIZE)); // @note
    takes<<<1, 1>>>(0, device);
    OK(cudaSetDevice(1));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    takes<<<1, 1>>>(0, device);
    if (buggy)
        OK(cudaDeviceDisablePeerAccess(0));
    takes<<<1, 1>>>(0, device); // @bug @says on device 0, which device 1 cannot reach
}

CASE(peer_pool_without_access) { // @finds unreachable-device-argument
    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMallocAsync(&device, SIZE, 0)); // @note
    if (!buggy)
        OK(cudaMemPoolSetAccess(pool, &access, 1));
    OK(cudaSetDevice(1));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    takes<<<1, 1>>>(0, device); // @bug @says cudaMemPoolSetAccess
}

CASE(peer_memory_that_all_can_reach) {
    OK(cudaMallocManaged(&device, SIZE));
    OK(cudaMallocHost(&other, SIZE));
    OK(cudaSetDevice(1));
    takes<<<1, 1>>>(0, device);
    takes<<<1, 1>>>(0, other);
}
