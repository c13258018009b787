// What a program does after a fault: it cleans up, and may try again. Each call's status is
// printed.
#include "case.h"
#include "played.cuh"

#include <cstring>
#include <cuda.h>

#define SHOW(call) printf("%.*s %d\n", (int)strcspn(#call, "("), #call, (int)(call))

static const size_t GRANULE = 2 << 20;
static const char PTX[] = ".version 7.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }";

static struct {
    char *device, *pinned, *pooled;
    CUstream stream;
    CUevent event;
    CUgraph graph;
    CUgraphExec replay;
    CUlibrary library;
    CUmodule module;
    CUmemoryPool pool;
    CUmemGenericAllocationHandle memory;
    CUdeviceptr mapped;
} own;

static void map_memory() {
    CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(cuMemCreate(&own.memory, GRANULE, &kind, 0));
    OK(cuMemAddressReserve(&own.mapped, GRANULE, 0, 0, 0));
    OK(cuMemMap(own.mapped, GRANULE, 0, own.memory, 0));
    OK(cuMemSetAccess(own.mapped, GRANULE, &access, 1));
}

static void acquire() {
    CUmemPoolProps pool = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUkernel idle;
    OK(cudaMalloc(&own.device, SIZE));
    OK(cudaMallocHost(&own.pinned, SIZE));
    OK(cuStreamCreate(&own.stream, 0));
    OK(cuEventCreate(&own.event, 0));
    OK(cuMemPoolCreate(&own.pool, &pool));
    OK(cuMemAllocFromPoolAsync((CUdeviceptr *)&own.pooled, SIZE, own.pool, own.stream));
    OK(cuModuleLoadData(&own.module, PTX));
    OK(cuLibraryLoadData(&own.library, PTX, nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernel(&idle, own.library, "idle"));
    OK(cuLaunchKernel((CUfunction)idle, 1, 1, 1, 1, 1, 1, 0, own.stream, nullptr, nullptr));
    map_memory();
    OK(cuStreamBeginCapture(own.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    sim_load<<<1, 1, 0, own.stream>>>(own.device, 1L << 36);
    OK(cuStreamEndCapture(own.stream, &own.graph));
    OK(cuGraphInstantiate(&own.replay, own.graph, 0));
}

static void fault_and_clean_up() {
    acquire();
    OK(cuGraphLaunch(own.replay, own.stream));
    cuMemFreeAsync((CUdeviceptr)own.pooled, own.stream);
    SHOW(cuStreamSynchronize(own.stream));
    SHOW(cuGraphExecDestroy(own.replay));
    SHOW(cuGraphDestroy(own.graph));
    SHOW(cuDeviceGraphMemTrim(0));
    SHOW(cuMemPoolTrimTo(own.pool, 0));
    SHOW(cuMemPoolDestroy(own.pool));
    SHOW(cuMemUnmap(own.mapped, GRANULE));
    SHOW(cuMemRelease(own.memory));
    SHOW(cuMemAddressFree(own.mapped, GRANULE));
    SHOW(cuModuleUnload(own.module));
    SHOW(cuLibraryUnload(own.library));
    SHOW(cuEventDestroy(own.event));
    SHOW(cuStreamDestroy(own.stream));
    SHOW(cudaFreeHost(own.pinned));
    SHOW(cudaFree(own.device));
}

static CUcontext create_context() {
    CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
    SHOW(cuCtxCreate(&context, nullptr, 0, 0));
#else
    SHOW(cuCtxCreate(&context, 0, 0));
#endif
    return context;
}

CASE(resets) {
    fault_and_clean_up();
    SHOW(cudaDeviceReset());
    SHOW(cudaGetLastError());
    SHOW(cuCtxSynchronize());
    SHOW(cudaMalloc(&own.device, SIZE));
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaDeviceReset());
    create_context();
}

CASE(destroys_its_context) {
    OK(cuInit(0));
    CUcontext context = create_context();
    fault_and_clean_up();
    SHOW(cuCtxDestroy(context));
    create_context();
}

CASE(has_two_contexts) {
    OK(cudaMalloc(&own.device, SIZE));
    CUcontext context = create_context();
    fault_and_clean_up();
    SHOW(cuCtxDestroy(context));
    SHOW(cudaDeviceReset());
}
