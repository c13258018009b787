// Stream-ordered memory. During a capture it is graph memory.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/work.h"

static CUresult allocate(CUdeviceptr *address, size_t size, CUstream handle) {
    REQUIRE(address, "dptr cannot be NULL");
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    if (size == 0) {
        *address = 0;
        return CUDA_SUCCESS;
    }
    if (stream->capture)
        return graph_add_allocation(stream->capture, size, address);
    return block_allocate(BLOCK_POOL, size, address);
}

BOTH_FORMS(cuMemAllocAsync, _ptsz, (CUdeviceptr * address, size_t size, CUstream stream),
           (address, size, stream)) {
    return allocate(address, size, stream);
}

BOTH_FORMS(cuMemAllocFromPoolAsync, _ptsz,
           (CUdeviceptr * address, size_t size, CUmemoryPool pool, CUstream stream),
           (address, size, pool, stream)) {
    TRY(handle_check(HANDLE_POOL, pool));
    return allocate(address, size, stream);
}

BOTH_FORMS(cuMemFreeAsync, _ptsz, (CUdeviceptr address, CUstream handle), (address, handle)) {
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    if (!address)
        return CUDA_SUCCESS;
    if (stream->capture)
        return graph_add_free(stream->capture, address);
    struct block *block = block_starting_at(address);
    REQUIRE(block && block->kind <= BLOCK_GRAPH,
            "Pointer %#llx is not the start of a device allocation", address);
    work_submit(&(struct node){.type = NODE_FREE, .block = *block}, stream);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    ENTER(NEEDS_INIT);
    REQUIRE(pool && properties, "pool and poolProps cannot be NULL");
    TRY(device_check(properties->location.id));
    *pool = handle_create(HANDLE_POOL, 0, NULL);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    ENTER(NEEDS_INIT);
    TRY(handle_check(HANDLE_POOL, pool));
    handle_destroy(HANDLE_POOL, pool);
    return CUDA_SUCCESS;
}

static CUresult get_default_pool(CUmemoryPool *pool, CUdevice device) {
    REQUIRE(pool, "pool cannot be NULL");
    TRY(device_check(device));
    static CUmemoryPool defaults[MAX_DEVICES];
    if (!defaults[device])
        defaults[device] = handle_create(HANDLE_POOL, 0, NULL);
    *pool = defaults[device];
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
    ENTER(NEEDS_INIT);
    return get_default_pool(pool, device);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
    ENTER(NEEDS_INIT);
    return get_default_pool(pool, device);
}
