// Allocates and frees device, pinned, registered and managed memory.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/stream.h"

static CUresult allocate(enum block_kind kind, size_t size, CUdeviceptr *address) {
    REQUIRE(address, "The result pointer cannot be NULL");
    REQUIRE(size, "The size cannot be 0");
    TRY(streams_check_unsafe_call());
    return block_allocate(kind, size, address);
}

static CUresult wait_and_remove(struct block *block) {
    TRY(streams_check_unsafe_call());
    CUdeviceptr address = block->address;
    TRY(streams_finish(context_current()));
    block = block_starting_at(address);
    REQUIRE(block, "Another thread freed %#llx meanwhile", address);
    block_remove(block);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return allocate(BLOCK_DEVICE, size, address);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            unsigned element_size) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(pitch, "pPitch cannot be NULL");
    if (width > DEVICE_MEMORY || (width && height > DEVICE_MEMORY / width))
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "Cannot allocate %zu x %zu bytes", width, height);
    TRY(allocate(BLOCK_DEVICE, round_up(width, DEVICE_ALIGNMENT) * height, address));
    *pitch = round_up(width, DEVICE_ALIGNMENT);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, "Bad flags %u", flags);
    return allocate(BLOCK_MANAGED, size, address);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    if (!address)
        return CUDA_SUCCESS;
    struct block *block = block_starting_at(address);
    if (block && (block->kind == BLOCK_POOL || block->kind == BLOCK_GRAPH)) {
        block_remove(block);
        return CUDA_SUCCESS;
    }
    REQUIRE(block && (block->kind == BLOCK_DEVICE || block->kind == BLOCK_MANAGED),
            "Pointer %#llx is not the start of a device allocation", address);
    return wait_and_remove(block);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    return allocate(BLOCK_PINNED, size, (CUdeviceptr *)pointer);
}

CUresult cuMemAllocHost_v2(void **pointer, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return allocate(BLOCK_PINNED, size, (CUdeviceptr *)pointer);
}

CUresult cuMemFreeHost(void *pointer) {
    ENTER(NEEDS_CONTEXT);
    if (!pointer)
        return CUDA_SUCCESS;
    struct block *block = block_starting_at((CUdeviceptr)pointer);
    REQUIRE(block && block->kind == BLOCK_PINNED,
            "Pointer %p is not the start of a pinned allocation", pointer);
    return wait_and_remove(block);
}

CUresult cuMemHostRegister_v2(void *pointer, size_t size, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(pointer && size, "The range cannot be empty");
    const struct block *known = block_overlapping((CUdeviceptr)pointer, size);
    if (known && known->kind == BLOCK_REGISTERED)
        return fail(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "The range is already registered");
    REQUIRE(!known, "The range was allocated by CUDA");
    block_insert((struct block){.address = (CUdeviceptr)pointer,
                                .size = size,
                                .kind = BLOCK_REGISTERED,
                                .bytes = pointer,
                                .context = context_current()});
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *pointer) {
    ENTER(NEEDS_CONTEXT);
    struct block *block = block_containing((CUdeviceptr)pointer);
    if (!block)
        return fail(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "Pointer %p is not registered", pointer);
    REQUIRE(block->kind == BLOCK_REGISTERED && block->bytes == pointer,
            "Pointer %p is not the start of a registered range", pointer);
    return wait_and_remove(block);
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *pointer, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(address, "pdptr cannot be NULL");
    const struct block *block = block_containing((CUdeviceptr)pointer);
    REQUIRE(block && block_is_host(block), "Pointer %p is not page-locked", pointer);
    *address = (CUdeviceptr)pointer;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free_memory, size_t *total) {
    ENTER(NEEDS_CONTEXT);
    if (free_memory)
        *free_memory = blocks_free_memory();
    if (total)
        *total = device_memory();
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    const struct block *block = block_containing(address);
    if (!block)
        return fail(CUDA_ERROR_NOT_FOUND, "Pointer %#llx is in no allocation", address);
    if (base)
        *base = block->address;
    if (size)
        *size = block->size;
    return CUDA_SUCCESS;
}
