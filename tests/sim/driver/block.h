// The memory that the driver knows, by address. Device addresses are mapped with no access, so the
// host faults on them; their bytes lie elsewhere. The lowest free address is always used first.
#pragma once

#include "tests/sim/driver/call.h"

enum {
    HOST_PAGE = 4096
};

enum block_kind {
    // The driver chooses the addresses of these.
    BLOCK_DEVICE,
    BLOCK_POOL,
    BLOCK_GRAPH,
    BLOCK_SYMBOL,
    BLOCK_MANAGED,
    BLOCK_PINNED,
    // These come with an address and bytes of their own.
    BLOCK_REGISTERED,
    BLOCK_MAPPED,
    BLOCK_IMPORTED,
};

struct block {
    CUdeviceptr address;
    size_t size;
    enum block_kind kind;
    char *bytes;
    struct context *context; // NULL for memory that outlives contexts
    const void *source;      // the variable, the pool or the physical memory behind it
    bool no_access;          // mapped, but cuMemSetAccess has not opened it to its own device
    bool sync_memops;
    CUdevice device;
    unsigned peers; // of mapped memory: a bit for each other device that was given access
};

struct CUmemPoolHandle_st {
    CUdevice device;
    unsigned peers; // as in a block
};

static inline size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static inline bool block_is_host(const struct block *block) {
    return block->kind == BLOCK_PINNED || block->kind == BLOCK_REGISTERED;
}

// Whether a kernel of the context may use the block.
bool block_is_open_to(const struct block *block, const struct context *context);

// Makes a block of a kind whose address the driver chooses, in the current context.
CUresult block_allocate(enum block_kind kind, size_t size, CUdeviceptr *address);
// Adds a copy of a block that overlaps no other.
void block_insert(struct block block);
void block_remove(struct block *block);
void blocks_remove_owned_by(const struct context *context);

// These return NULL when there is no such block.
struct block *block_overlapping(CUdeviceptr address, size_t size);
struct block *block_containing(CUdeviceptr address);
struct block *block_starting_at(CUdeviceptr address);

// The memory of the current device that no block uses.
size_t blocks_free_memory(void);

// Where another process finds the bytes of a BLOCK_DEVICE block.
int block_file(const struct block *block, size_t *offset);
