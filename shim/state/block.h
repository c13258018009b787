/* What is known of one block of memory, in whichever table, and the two series that date blocks. */
#ifndef CUDACHECK_SHIM_STATE_BLOCK_H
#define CUDACHECK_SHIM_STATE_BLOCK_H

#include "shim/api/call.h"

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

/* The serial that the newest block got. */
uint64_t allocations_last_serial(void);

/* Moves on whenever a block ends or goes out of reach. Takes no lock. */
uint64_t allocations_epoch(void);

/* For the tables, which all count in the same two series. */
uint64_t allocations_next_serial(void);
uint64_t allocations_next_epoch(void);

#endif
