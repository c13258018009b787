// Virtual memory management: addresses and physical memory are made apart, then mapped.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/switches.h"

#include <sys/mman.h>

struct reservation {
    CUdeviceptr address;
    size_t size;
    void *range; // DEVICE_PAGE longer, to leave room for alignment
};

struct physical_memory {
    char *bytes;
    size_t size;
    CUdevice device;
    int users; // the handle and each mapping
};

static void *map_pages(size_t size, int protection) {
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static CUresult check_size(size_t size) {
    REQUIRE(size && size % DEVICE_PAGE == 0, "Size %zu is not a multiple of the granularity", size);
    return CUDA_SUCCESS;
}

static struct reservation *reservation_around(CUdeviceptr address, size_t size) {
    for (struct reservation *each = NULL; (each = handle_next(HANDLE_RESERVATION, each));) {
        if (address >= each->address && address + size <= each->address + each->size)
            return each;
    }
    return NULL;
}

static void release(struct physical_memory *memory) {
    if (--memory->users > 0)
        return;
    munmap(memory->bytes, memory->size);
    handle_destroy(HANDLE_PHYSICAL_MEMORY, memory);
}

static CUresult check_whole_mappings(CUdeviceptr address, size_t size) {
    TRY(check_size(size));
    for (CUdeviceptr end = address + size; address < end;) {
        const struct block *block = block_starting_at(address);
        REQUIRE(block && block->kind == BLOCK_MAPPED && block->size <= end - address,
                "The range is not made of whole mappings at %#llx", address);
        address += block->size;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
    ENTER(NEEDS_INIT);
    REQUIRE(granularity && properties, "granularity and prop cannot be NULL");
    if (switch_is("SIM_NO_VMM", "1"))
        return fail(CUDA_ERROR_NOT_SUPPORTED, "The device has no virtual memory management");
    *granularity = DEVICE_PAGE;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(address, "ptr cannot be NULL");
    TRY(check_size(size));
    void *range = map_pages(size + DEVICE_PAGE, PROT_NONE);
    if (range == MAP_FAILED)
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "Cannot reserve %zu bytes", size);
    *address = round_up((size_t)range, DEVICE_PAGE);
    struct reservation *reservation = handle_create(HANDLE_RESERVATION, sizeof *reservation, NULL);
    *reservation = (struct reservation){*address, size, range};
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    ENTER(NEEDS_INIT);
    struct reservation *reservation = reservation_around(address, size);
    REQUIRE(reservation && reservation->size == size, "The range is not a reservation");
    REQUIRE(!block_overlapping(address, size), "The range is still mapped");
    munmap(reservation->range, size + DEVICE_PAGE);
    handle_destroy(HANDLE_RESERVATION, reservation);
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
    ENTER(NEEDS_INIT);
    REQUIRE(handle && properties, "handle and prop cannot be NULL");
    TRY(check_size(size));
    TRY(device_check(properties->location.id));
    void *bytes =
        size <= blocks_free_memory() ? map_pages(size, PROT_READ | PROT_WRITE) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "Cannot allocate %zu bytes", size);
    struct physical_memory *memory = handle_create(HANDLE_PHYSICAL_MEMORY, sizeof *memory, NULL);
    *memory = (struct physical_memory){bytes, size, properties->location.id, 1};
    *handle = (CUmemGenericAllocationHandle)memory;
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    ENTER(NEEDS_INIT);
    TRY(handle_check(HANDLE_PHYSICAL_MEMORY, (void *)handle));
    release((struct physical_memory *)handle);
    return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
    ENTER(NEEDS_INIT);
    const struct block *block = block_containing((CUdeviceptr)address);
    REQUIRE(handle && block && block->kind == BLOCK_MAPPED, "Pointer %p is not mapped", address);
    ((struct physical_memory *)block->source)->users++;
    *handle = (CUmemGenericAllocationHandle)block->source;
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
    ENTER(NEEDS_INIT);
    struct physical_memory *memory = (struct physical_memory *)handle;
    TRY(handle_check(HANDLE_PHYSICAL_MEMORY, memory));
    TRY(check_size(size));
    REQUIRE(offset == 0 && size <= memory->size, "The range lies outside the physical memory");
    REQUIRE(reservation_around(address, size), "The range is not reserved");
    REQUIRE(!block_overlapping(address, size), "The range is already mapped");
    memory->users++;
    block_insert((struct block){.address = address,
                                .size = size,
                                .kind = BLOCK_MAPPED,
                                .bytes = memory->bytes,
                                .source = memory,
                                .no_access = true,
                                .device = memory->device});
    return CUDA_SUCCESS;
}

static void set_access(struct block *block, const CUmemAccessDesc *access) {
    bool denied = access->flags == CU_MEM_ACCESS_FLAGS_PROT_NONE;
    unsigned bit = 1U << access->location.id;
    if (access->location.id == block->device)
        block->no_access = denied;
    else
        block->peers = denied ? block->peers & ~bit : block->peers | bit;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access,
                        size_t count) {
    ENTER(NEEDS_INIT);
    REQUIRE(access && count, "desc cannot be empty");
    TRY(check_whole_mappings(address, size));
    for (size_t i = 0; i < count; i++)
        TRY(device_check(access[i].location.id));
    for (CUdeviceptr end = address + size; address < end;) {
        struct block *block = block_starting_at(address);
        for (size_t i = 0; i < count; i++)
            set_access(block, &access[i]);
        address += block->size;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    ENTER(NEEDS_INIT);
    TRY(check_whole_mappings(address, size));
    for (struct block *block; (block = block_overlapping(address, size));) {
        release((struct physical_memory *)block->source);
        block_remove(block);
    }
    return CUDA_SUCCESS;
}
