/* The allocation table: every block that CUDA has given out, found by any address inside it in
 * logarithmic time. Blocks never overlap; a new one displaces what was there. The newest
 * ENDED_LIMIT blocks that have ended are remembered. All functions are thread-safe, and hand out
 * copies. */
#ifndef CUDACHECK_SHIM_STATE_ALLOCATIONS_H
#define CUDACHECK_SHIM_STATE_ALLOCATIONS_H

#include "shim/state/block.h"
#include "shim/state/contexts.h"

enum {
    ENDED_LIMIT = 65536,
    ALLOCATION_NAME_LIMIT = 120,
    REACH_DEVICE_LIMIT = 16
};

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

bool memory_is_device_only(MemoryKind kind);

#endif
