#include "tests/sim/driver/block.h"

#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"

#include <linux/memfd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_BLOCKS = 1 << 22,
    ARENA_COUNT = BLOCK_PINNED + 1
};

// The addresses of one kind of block, DEVICE_MEMORY bytes long.
static struct arena {
    CUdeviceptr start;
    CUdeviceptr first_gap; // nothing below it is free
    char *bytes;
    int file; // a sparse file that holds the bytes of device memory
} arenas[ARENA_COUNT];

static struct block *blocks[MAX_BLOCKS]; // sorted by address
static size_t block_count;
static size_t memory_used[MAX_DEVICES];

static bool host_can_access(enum block_kind kind) {
    return kind == BLOCK_MANAGED || kind == BLOCK_PINNED;
}

static size_t alignment_of(enum block_kind kind, size_t size) {
    if (size > DEVICE_PAGE / 2)
        return DEVICE_PAGE;
    return host_can_access(kind) ? HOST_PAGE : DEVICE_ALIGNMENT;
}

static size_t footprint(const struct block *block) {
    return round_up(block->size, alignment_of(block->kind, block->size));
}

static size_t device_memory_of(const struct block *block) {
    return block->kind < BLOCK_MANAGED || block->kind == BLOCK_MAPPED ? footprint(block) : 0;
}

// The index of the first block that ends after the address.
static size_t index_after(CUdeviceptr address) {
    size_t low = 0;
    size_t high = block_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (blocks[middle]->address + blocks[middle]->size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct block *block_overlapping(CUdeviceptr address, size_t size) {
    size_t index = index_after(address);
    return index < block_count && blocks[index]->address < address + size ? blocks[index] : NULL;
}

struct block *block_containing(CUdeviceptr address) {
    return block_overlapping(address, 1);
}

struct block *block_starting_at(CUdeviceptr address) {
    struct block *block = block_containing(address);
    return block && block->address == address ? block : NULL;
}

bool block_is_open_to(const struct block *block, const struct context *context) {
    if (block->kind == BLOCK_MAPPED)
        return block->device == context->device ? !block->no_access
                                                : block->peers >> context->device & 1;
    if (block_is_host(block) || block->kind == BLOCK_MANAGED || block->device == context->device)
        return true;
    if (block->kind == BLOCK_POOL)
        return ((const struct CUmemPoolHandle_st *)block->source)->peers >> context->device & 1;
    return block->kind == BLOCK_DEVICE && context->peers >> block->device & 1;
}

static bool open_arena(enum block_kind kind) {
    struct arena *arena = &arenas[kind];
    void *range = mmap(NULL, DEVICE_MEMORY + DEVICE_PAGE, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
        return false;
    CUdeviceptr start = round_up((size_t)range, DEVICE_PAGE);
    arena->bytes = (char *)start;
    if (!host_can_access(kind)) {
        arena->file = (int)syscall(SYS_memfd_create, "simulated device memory", MFD_CLOEXEC);
        if (ftruncate(arena->file, DEVICE_MEMORY) != 0)
            return false;
        arena->bytes =
            mmap(NULL, DEVICE_MEMORY, PROT_READ | PROT_WRITE, MAP_SHARED, arena->file, 0);
        if (arena->bytes == MAP_FAILED)
            return false;
        madvise(arena->bytes, DEVICE_MEMORY, MADV_DONTDUMP);
    }
    arena->start = arena->first_gap = start;
    return true;
}

// Returns 0 when the arena has no room.
static CUdeviceptr find_gap(struct arena *arena, size_t size, size_t alignment) {
    for (struct block *block; (block = block_starting_at(arena->first_gap));)
        arena->first_gap += footprint(block);
    CUdeviceptr address = round_up(arena->first_gap, alignment);
    for (struct block *block; (block = block_overlapping(address, round_up(size, alignment)));) {
        address = round_up(block->address + footprint(block), alignment);
        if (address >= arena->start + DEVICE_MEMORY)
            return 0;
    }
    return address + size <= arena->start + DEVICE_MEMORY ? address : 0;
}

CUresult block_allocate(enum block_kind kind, size_t size, CUdeviceptr *address) {
    struct arena *arena = &arenas[kind];
    if (!arena->start && !open_arena(kind))
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "The simulator cannot reserve its addresses: %m");
    bool fits = size <= (host_can_access(kind) ? DEVICE_MEMORY : blocks_free_memory());
    CUdeviceptr gap = fits ? find_gap(arena, size, alignment_of(kind, size)) : 0;
    if (!gap || (host_can_access(kind) && mprotect((void *)gap, size, PROT_READ | PROT_WRITE) != 0))
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "Cannot allocate %zu bytes", size);
    bool outlives_context = kind == BLOCK_POOL || kind == BLOCK_GRAPH;
    block_insert((struct block){.address = gap,
                                .size = size,
                                .kind = kind,
                                .device = device_current(),
                                .bytes = arena->bytes + (gap - arena->start),
                                .context = outlives_context ? NULL : context_current()});
    *address = gap;
    return CUDA_SUCCESS;
}

void block_insert(struct block block) {
    if (block_count == MAX_BLOCKS)
        abort();
    size_t index = index_after(block.address);
    memmove(&blocks[index + 1], &blocks[index], (block_count++ - index) * sizeof(void *));
    blocks[index] = allocate_or_abort(sizeof block);
    *blocks[index] = block;
    memory_used[block.device] += device_memory_of(&block);
}

static void return_to_arena(const struct block *block) {
    struct arena *arena = &arenas[block->kind];
    if (block->address < arena->first_gap)
        arena->first_gap = block->address;
    if (host_can_access(block->kind)) {
        madvise(block->bytes, footprint(block), MADV_DONTNEED);
        mprotect(block->bytes, footprint(block), PROT_NONE);
    } else if (footprint(block) >= DEVICE_PAGE) {
        madvise(block->bytes, footprint(block), MADV_REMOVE);
    }
}

void block_remove(struct block *block) {
    size_t index = index_after(block->address);
    memmove(&blocks[index], &blocks[index + 1], (--block_count - index) * sizeof(void *));
    memory_used[block->device] -= device_memory_of(block);
    if (block->kind <= BLOCK_PINNED)
        return_to_arena(block);
    free(block);
}

void blocks_remove_owned_by(const struct context *context) {
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i]->context == context)
            block_remove(blocks[i]);
    }
}

size_t blocks_free_memory(void) {
    size_t used = memory_used[device_current()];
    return used < device_memory() ? device_memory() - used : 0;
}

int block_file(const struct block *block, size_t *offset) {
    *offset = block->address - arenas[block->kind].start;
    return arenas[block->kind].file;
}
