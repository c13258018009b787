// Shares device memory with another process, which maps the owner's file through /proc.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct shared_block {
    pid_t owner;
    int file;
    size_t offset;
    size_t size;
};

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(handle, "pHandle cannot be NULL");
    const struct block *block = block_containing(address);
    REQUIRE(block && block->kind == BLOCK_DEVICE, "Pointer %#llx is not from cuMemAlloc", address);
    struct shared_block shared = {.owner = getpid(), .size = block->size};
    shared.file = block_file(block, &shared.offset);
    memset(handle, 0, sizeof *handle);
    memcpy(handle, &shared, sizeof shared);
    return CUDA_SUCCESS;
}

static char *map_bytes(const struct shared_block *shared) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", shared->owner, shared->file);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    size_t skipped = shared->offset % getpagesize();
    char *pages = mmap(NULL, skipped + shared->size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                       (off_t)(shared->offset - skipped));
    close(file);
    return pages == MAP_FAILED ? NULL : pages + skipped;
}

static void unmap_bytes(char *bytes, size_t size) {
    size_t skipped = (size_t)bytes % getpagesize();
    munmap(bytes - skipped, skipped + size);
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(address, "pdptr cannot be NULL");
    struct shared_block shared;
    memcpy(&shared, &handle, sizeof shared);
    if (shared.owner == getpid())
        return fail(CUDA_ERROR_INVALID_CONTEXT, "The handle was made by this process");
    char *bytes = map_bytes(&shared);
    REQUIRE(bytes, "The handle does not name memory of a live process");
    void *range = mmap(NULL, shared.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (range == MAP_FAILED) {
        unmap_bytes(bytes, shared.size);
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "Cannot reserve %zu bytes", shared.size);
    }
    *address = (CUdeviceptr)range;
    block_insert((struct block){.address = *address,
                                .size = shared.size,
                                .kind = BLOCK_IMPORTED,
                                .bytes = bytes,
                                .context = context_current(),
                                .device = device_current()});
    return CUDA_SUCCESS;
}

// The addresses stay reserved, so that the host goes on faulting on them.
CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    struct block *block = block_starting_at(address);
    REQUIRE(block && block->kind == BLOCK_IMPORTED, "Pointer %#llx was not opened", address);
    unmap_bytes(block->bytes, block->size);
    block_remove(block);
    return CUDA_SUCCESS;
}
