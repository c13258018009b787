/* The allocation table: every block that CUDA has given out, found by any address inside it in
 * logarithmic time. Blocks never overlap; a new one displaces what was there. The newest
 * ENDED_LIMIT blocks that have ended are remembered. All functions are thread-safe, and hand out
 * copies. */
#ifndef CUDACHECK_SHIM_STATE_ALLOCATIONS_H
#define CUDACHECK_SHIM_STATE_ALLOCATIONS_H

#include "shim/api/call.h"
#include "shim/state/contexts.h"

enum {
    ENDED_LIMIT = 65536,
    ALLOCATION_NAME_LIMIT = 120,
    REACH_DEVICE_LIMIT = 16
};

typedef enum {
    FATE_LIVE,
    FATE_QUARANTINED, /* freed by the program, but not yet by CUDA */
    FATE_FREED,
    FATE_RESET, /* went with its context */
} Fate;

enum {
    MARK_EXPORTED = 1,  /* another process or a device may hold it */
    MARK_BLAMED = 2,    /* the program tried to free it, so it is no leak */
    MARK_OVERLAID = 4,  /* it displaced a live block, which may still be in use */
    MARK_UNCACHED = 8,  /* host memory that is slow or unsafe to read */
    MARK_CAPTURED = 16, /* it began or ended during a stream capture, so a graph may use it */
    MARK_POOLED = 32,   /* a pool announced it; see pool_blocks.h */
    MARK_ARENA = 64,    /* a pool's whole range, and not one of its blocks */
    MARK_SWEPT = 128,   /* a pool freed it along with others */
};

typedef struct {
    uint64_t base;
    uint64_t size;
    uint64_t serial; /* tells apart the blocks that have had one address */
    uint64_t context;
    const char *name;  /* lasting, or NULL */
    uint64_t ended_at; /* allocations_epoch() once it had ended */
    StackId made, ended;
    int16_t device;
    uint16_t reached_by; /* a bit for each device that is known to have access */
    uint8_t kind;        /* MemoryKind */
    uint8_t fate;
    uint8_t marks;
} Allocation;

static inline uint64_t allocation_end(const Allocation *block) {
    return block->base + block->size;
}

/* Gives the block its serial. Ignores an empty one. */
void allocations_add(const Allocation *allocation);

/* Names the module or library that holds the symbol at `base`. */
void allocation_set_code(uint64_t base, uint64_t code);

bool allocation_containing(uint64_t address, Allocation *found);

/* The live block that starts exactly at `base`. */
bool allocation_live_at(uint64_t base, Allocation *found);

/* The last block that starts at or before `address`. */
bool allocation_up_to(uint64_t address, Allocation *found);

/* The first block that starts at or after `address`. */
bool allocation_from(uint64_t address, Allocation *found);

/* Visits all blocks by address, the ended ones too, under the table's lock. */
typedef void AllocationVisitor(const Allocation *block, void *state);
void allocations_visit(AllocationVisitor *visit, void *state);

/* If the block is still as `allocation` has it, changes its fate there and in the table. A fate
 * other than live takes `ended` as its stack. */
bool allocation_change_fate(Allocation *allocation, Fate fate, StackId ended);

void allocation_forget(const Allocation *allocation);
void allocation_mark(uint64_t address, unsigned mark);
void allocation_mark_reached(uint64_t address, int device);
void allocations_forget_reach(void);
void allocation_rename(uint64_t address, const char *name);

/* Ends what belonged to those contexts; pool, graph and VMM memory outlive them. */
void allocations_reset(const Teardown *teardown);

/* Ends the symbols of a module or library. */
void allocations_unload(uint64_t code, StackId stack);

/* The serial that the newest block got. */
uint64_t allocations_last_serial(void);

/* Moves on whenever a block ends or goes out of reach. Takes no lock. */
uint64_t allocations_epoch(void);

/* For blocks that are kept in another table, and count in the same two series. */
uint64_t allocations_next_serial(void);
uint64_t allocations_next_epoch(void);

bool memory_is_device_only(MemoryKind kind);

#endif
