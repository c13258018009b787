/* The table of live fenced blocks. All functions are thread-safe and hand out copies; call them
 * with no lock held.
 *
 * Each block has a stand-in: an allocation that the driver made with the program's own call, tiny
 * unless it is from a pool. Frees and queries are forwarded with it in the block's place, so that
 * their waits, errors and answers are the driver's own. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_FENCES_H
#define CUDACHECK_SHIM_DEVICE_FENCES_FENCES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t base, size;    /* as the program knows it */
    uint64_t start, length; /* the mapping around that */
    uint64_t stand_in;
    uint64_t context;
    uint64_t waste;      /* the device memory that it takes beyond a plain block */
    uint64_t peers;      /* the other devices that it is open to */
    uint64_t copy_peers; /* those that have copied it, and so need it open with no peer access */
    uint64_t serial;     /* grows with each block */
    int device;
    bool from_pool;
    bool sync_memops;
} Fence;

/* Keeps a copy with a new serial. False when memory has run out. */
bool fences_add(const Fence *fence);

/* The block whose own bytes hold the address; its slack does not count. */
bool fence_containing(uint64_t address, Fence *found);

/* Takes out the block that starts exactly at `base`. Only one thread succeeds. */
bool fences_remove(uint64_t base, Fence *removed);

/* The first block that starts at or after `address`. */
bool fence_from(uint64_t address, Fence *found);

/* Lets `change` edit the block at `base`, if there still is one, under the table's lock. */
typedef void FenceChange(Fence *fence, uint64_t argument);
void fence_change(uint64_t base, FenceChange *change, uint64_t argument);

uint64_t fences_last_serial(void);

#endif
