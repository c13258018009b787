// Correct programs, and failing calls, whose output MODE=guard must leave as it is.
#include <cstdint>
#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#include "case.h"
#include "played.cuh"

enum {
    ODD = 1000,
    MIB = 1 << 20
};

static char *allocate(size_t size) {
    char *block;
    OK(cudaMalloc(&block, size));
    return block;
}

static size_t free_memory(void) {
    size_t free_bytes, total;
    OK(cudaMemGetInfo(&free_bytes, &total));
    return free_bytes;
}

static uint64_t attribute_of(char *p, CUpointer_attribute attribute) {
    uint64_t value = 0;
    OK(cuPointerGetAttribute(&value, attribute, (CUdeviceptr)p));
    return value;
}

CASE(queries) {
    char *block = allocate(ODD);
    CUcontext context;
    CUdeviceptr base = 0, start = 0, same = 0;
    size_t size = 0, range = 0;
    OK(cuCtxGetCurrent(&context));
    OK(cuMemGetAddressRange(&base, &size, (CUdeviceptr)block + 8));
    HOLDS(base == (CUdeviceptr)block && size == ODD);
    OK(cuMemGetAddressRange(NULL, NULL, base));
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                   CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *answers[] = {&start, &range, &same};
    OK(cuPointerGetAttributes(3, asked, answers, base + 8));
    HOLDS(start == base && range == ODD && same == base + 8);
    HOLDS(attribute_of(block, CU_POINTER_ATTRIBUTE_CONTEXT) == (uint64_t)context);
    HOLDS(attribute_of(block, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE) == 1);

    CUmemGenericAllocationHandle handle;
    printf("%d\n", cuMemRetainAllocationHandle(&handle, block));
    printf("%d\n", cuMemGetAddressRange(&base, &size, base + ODD + 8));
    cudaPointerAttributes facts;
    OK(cudaPointerGetAttributes(&facts, block + 8));
    HOLDS(facts.type == cudaMemoryTypeDevice && facts.devicePointer == block + 8 && !facts.device);
    OK(cudaFree(block));
    OK(cudaPointerGetAttributes(&facts, block));
    HOLDS(facts.type == cudaMemoryTypeUnregistered);
}

CASE(sync_memops) {
    char *block = allocate(ODD);
    for (unsigned value : {1, 0, 1}) {
        OK(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)block));
        printf("%d\n", (int)attribute_of(block, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS));
    }
    OK(cudaMemset(block, 7, ODD));
    OK(cudaMemcpy(host, block, ODD, D2H));
    HOLDS(host[ODD - 1] == 7);
}

CASE(pitches) {
    for (size_t width : {1, 511, 512, 513, 5000}) {
        char *rows;
        size_t pitch;
        OK(cudaMallocPitch(&rows, &pitch, width, 3));
        OK(cudaMemset2D(rows, pitch, 1, pitch, 3));
        printf("%zu %d\n", pitch, (int)((uintptr_t)rows % 512));
    }
    CUdeviceptr address;
    size_t pitch;
    printf("%d\n", cuMemAllocPitch(&address, &pitch, 0, 0, 4));
}

CASE(transfers_out_of_bounds) {
    char *block = allocate(ODD);
    TRY(cudaMemcpy(block, host, ODD + 1, H2D));
    TRY(cudaMemcpy(host, block + ODD - 4, 8, D2H));
    TRY(cudaMemset(block + ODD + 4, 0, 4));
    TRY(cudaMemset2D(block, 512, 0, 500, 2));
    OK(cudaMemcpy(block + ODD, host, 0, H2D));
}

CASE(wrong_frees) {
    char *block = allocate(LARGE);
    TRY(cudaFree(block + 512));
    TRY(cudaFreeHost(block));
    OK(cudaFree(block));
    TRY(cudaFree(block));
}

// The driver itself may crash here.
CASE(copy_from_freed) {
    char *block = allocate(LARGE);
    OK(cudaFree(block));
    printf("%d\n", cudaMemcpy(host, block, SIZE, cudaMemcpyDefault));
}

static cudaStream_t begin_capture(cudaStreamCaptureMode mode) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaStreamBeginCapture(stream, mode));
    return stream;
}

CASE(forbidden_by_capture) {
    char *block = allocate(SIZE), *other;
    cudaGraph_t graph;
    cudaStream_t stream = begin_capture(cudaStreamCaptureModeGlobal);
    TRY(cudaMalloc(&other, SIZE));
    TRY(cudaStreamEndCapture(stream, &graph));
    stream = begin_capture(cudaStreamCaptureModeGlobal);
    TRY(cudaFree(block));
    TRY(cudaStreamEndCapture(stream, &graph));
    OK(cudaMemset(block, 0, SIZE));
    OK(cudaFree(block));
}

CASE(allowed_by_capture) {
    char *block = allocate(SIZE), *pooled;
    cudaGraph_t graph;
    OK(cudaMallocAsync(&pooled, SIZE, 0));
    OK(cudaFreeAsync(pooled, 0));
    cudaStream_t stream = begin_capture(cudaStreamCaptureModeGlobal);
    OK(cudaMallocAsync(&pooled, SIZE, stream));
    OK(cudaFreeAsync(pooled, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    stream = begin_capture(cudaStreamCaptureModeRelaxed);
    OK(cudaFree(allocate(SIZE)));
    OK(cudaFree(block));
    OK(cudaStreamEndCapture(stream, &graph));
}

// Leaves a store to the block waiting behind a kernel that runs until `*gate` is set.
static cudaStream_t hold_store(char *block, volatile char **gate) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMallocHost((void **)gate, 1));
    **gate = 0;
    // Loading a kernel may wait for the device.
    sim_store<<<1, 1, 0, stream>>>(block, 0);
    sim_spin<<<1, 1, 0, stream>>>((char *)*gate, 0);
    sim_store<<<1, 1, 0, stream>>>(block, 0);
    return stream;
}

CASE(free_waits) {
    volatile char *gate;
    char *block = allocate(SIZE);
    hold_store(block, &gate);
    std::thread opener([=] {
        usleep(100000);
        *gate = 1;
    });
    OK(cudaFree(block));
    HOLDS(*gate);
    opener.join();
    OK(cudaDeviceSynchronize());
}

CASE(stream_ordered_free_does_not_wait) {
    volatile char *gate;
    char *block = allocate(SIZE), *pooled;
    OK(cudaMallocAsync(&pooled, SIZE, 0));
    OK(cudaDeviceSynchronize());
    cudaStream_t stream = hold_store(pooled, &gate);
    sim_store<<<1, 1, 0, stream>>>(block, 0);
    OK(cudaFreeAsync(pooled, stream));
    OK(cudaMallocAsync(&pooled, SIZE, stream));
    printf("%d\n", cudaStreamQuery(stream));
    *gate = 1;
    OK(cudaFreeAsync(block, stream));
    OK(cudaDeviceSynchronize());
}

static CUcontext create_context(void) {
    CUcontext context;
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&context, NULL, 0, 0));
#else
    OK(cuCtxCreate(&context, 0, 0));
#endif
    return context;
}

CASE(memory_comes_back) {
    OK(cudaFree(0));
    size_t before = free_memory();
    for (int i = 0; i < 100; i++)
        OK(cudaFree(allocate(SIZE)));
    for (int i = 0; i < 100; i++)
        allocate(SIZE);
    OK(cudaDeviceReset());
    OK(cudaFree(0));
    CUcontext context = create_context();
    for (int i = 0; i < 100; i++)
        allocate(SIZE);
    OK(cuCtxDestroy(context));
    HOLDS(free_memory() + 64 * MIB > before);
}

CASE(other_context_keeps_its_blocks) {
    char *block = allocate(SIZE);
    CUcontext context = create_context();
    allocate(SIZE);
    OK(cuCtxDestroy(context));
    OK(cudaMemset(block, 0, SIZE));
    OK(cudaFree(block));
}

CASE(forked_child) {
    char *block = allocate(SIZE);
    int status;
    pid_t child = fork();
    if (child == 0) {
        CUdeviceptr other;
        printf("%d %d\n", cuMemAlloc(&other, SIZE), cuMemFree((CUdeviceptr)block));
        _exit(0);
    }
    HOLDS(waitpid(child, &status, 0) == child && status == 0);
    OK(cudaMemset(block, 0, SIZE));
}

CASE(threads) {
    std::vector<std::thread> all;
    for (int number = 1; number <= 4; number++)
        all.emplace_back([=] {
            for (int i = 0; i < 6; i++) {
                char *block = allocate(ODD + i), last = 0;
                OK(cudaMemset(block, number, ODD + i));
                OK(cudaMemcpy(&last, block + ODD + i - 1, 1, D2H));
                HOLDS(last == number);
                OK(i % 2 ? cudaFree(block) : cudaFreeAsync(block, cudaStreamPerThread));
            }
        });
    for (std::thread &each : all)
        each.join();
}

CASE(copies_between_devices) {
    char *near = allocate(SIZE);
    OK(cudaSetDevice(1));
    char *far = allocate(SIZE);
    OK(cudaSetDevice(0));
    OK(cudaMemset(near, 3, SIZE));
    OK(cudaMemcpyPeer(far, 1, near, 0, SIZE));
    OK(cudaMemcpy(near, far, SIZE, cudaMemcpyDefault));
    OK(cudaMemcpy(host, far, SIZE, D2H));
    HOLDS(host[SIZE - 1] == 3);
    OK(cudaFree(far));
}

CASE(many_small_then_one_large) {
    OK(cudaFree(0));
    size_t room = free_memory();
    for (size_t i = 0; i < room / 2 / MIB + 100; i++)
        allocate(8);
    allocate(room / 10 * 9);
}

CASE(more_small_than_are_fenced) {
    for (int i = 0; i < 100; i++)
        allocate(8);
}

CASE(nearly_full) {
    OK(cudaFree(0));
    allocate(free_memory() - 64 * MIB);
    for (int i = 0; i < 100; i++)
        OK(cudaMemset(allocate(SIZE), 0, SIZE));
}

CASE(probes_for_what_fits) {
    CUdeviceptr address;
    OK(cudaFree(0));
    for (int i = 0; i < 600; i++)
        HOLDS(cuMemAlloc(&address, (size_t)512 << 30) == CUDA_ERROR_OUT_OF_MEMORY);
    allocate(SIZE);
}

CASE(needs_all_memory) {
    OK(cudaFree(0));
    size_t room = free_memory();
    char *block;
    for (int i = 0; i < 20; i++)
        allocate(SIZE);
    TRY(cudaMalloc(&block, room - 16 * MIB));
}

CASE(legacy_ipc) {
    cudaIpcMemHandle_t handle;
    TRY(cudaIpcGetMemHandle(&handle, allocate(LARGE + 8)));
}

CASE(legacy_ipc_of_a_librarys_block) {
    cudaIpcMemHandle_t handle;
    auto *in_library = (void *(*)(size_t))dlsym(dlopen(case_argument, RTLD_NOW), "plugin_allocate");
    HOLDS(in_library);
    OK(cudaIpcGetMemHandle(&handle, in_library(LARGE)));
}
