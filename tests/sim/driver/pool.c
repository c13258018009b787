// Stream-ordered memory. During a capture it is graph memory.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/graph.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/work.h"

static CUmemoryPool create_pool(CUdevice device) {
    CUmemoryPool pool = handle_create(HANDLE_POOL, sizeof *pool, NULL);
    pool->device = device;
    return pool;
}

static CUmemoryPool default_pool(CUdevice device) {
    static CUmemoryPool defaults[MAX_DEVICES];
    if (!defaults[device])
        defaults[device] = create_pool(device);
    return defaults[device];
}

static CUresult allocate(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream handle) {
    REQUIRE(address, "dptr cannot be NULL");
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    if (size == 0) {
        *address = 0;
        return CUDA_SUCCESS;
    }
    if (stream->capture)
        return graph_add_allocation(stream->capture, size, address);
    TRY(block_allocate(BLOCK_POOL, size, address));
    block_starting_at(*address)->source = pool;
    return CUDA_SUCCESS;
}

BOTH_FORMS(cuMemAllocAsync, _ptsz, (CUdeviceptr * address, size_t size, CUstream stream),
           (address, size, stream)) {
    return allocate(address, size, default_pool(device_current()), stream);
}

BOTH_FORMS(cuMemAllocFromPoolAsync, _ptsz,
           (CUdeviceptr * address, size_t size, CUmemoryPool pool, CUstream stream),
           (address, size, pool, stream)) {
    TRY(handle_check(HANDLE_POOL, pool));
    return allocate(address, size, pool, stream);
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
    *pool = create_pool(properties->location.id);
    return CUDA_SUCCESS;
}

// The object stays, because blocks may outlive their pool.
CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    ENTER(NEEDS_INIT);
    return handle_check(HANDLE_POOL, pool);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *access, size_t count) {
    ENTER(NEEDS_INIT);
    REQUIRE(access, "map cannot be NULL");
    TRY(handle_check(HANDLE_POOL, pool));
    for (const CUmemAccessDesc *each = access; each < access + count; each++) {
        TRY(device_check(each->location.id));
        unsigned bit = 1U << each->location.id;
        pool->peers = each->flags ? pool->peers | bit : pool->peers & ~bit;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location) {
    ENTER(NEEDS_INIT);
    REQUIRE(flags && location, "flags and location cannot be NULL");
    TRY(handle_check(HANDLE_POOL, pool));
    TRY(device_check(location->id));
    bool is_open = location->id == pool->device || pool->peers >> location->id & 1;
    *flags = is_open ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
    return CUDA_SUCCESS;
}

static CUresult get_default_pool(CUmemoryPool *pool, CUdevice device) {
    REQUIRE(pool, "pool cannot be NULL");
    TRY(device_check(device));
    *pool = default_pool(device);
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
