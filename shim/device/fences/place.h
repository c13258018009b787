/* Gives a new block its memory and its place beside the fence. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_PLACE_H
#define CUDACHECK_SHIM_DEVICE_FENCES_PLACE_H

#include "shim/device/fences/fences.h"

/* The driver's own, for blocks and for rows. It is twice what the manuals promise, but a texture
 * cannot be bound to less. */
enum {
    NATIVE_ALIGNMENT = 512
};

typedef enum {
    MAPPED,
    NO_SUPPORT,
    NO_ADDRESSES,
    NO_MEMORY
} Outcome;

/* Fills in and maps a block whose size, device and origin are set. Its device is current. */
Outcome fence_place(Fence *fence);

/* Says, once in a run, why a block that the driver could make has no fence. */
void fence_announce(Outcome outcome, uint64_t size);

#endif
