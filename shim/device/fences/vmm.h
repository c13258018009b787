/* The driver's virtual memory calls, as fences use them. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_VMM_H
#define CUDACHECK_SHIM_DEVICE_FENCES_VMM_H

#include <stdbool.h>
#include <stdint.h>

/* A set of devices is one bit for each. */
enum {
    VMM_DEVICE_LIMIT = 64
};

static inline uint64_t device_bit(int device) {
    return device >= 0 && device < VMM_DEVICE_LIMIT ? UINT64_C(1) << device : 0;
}

/* The size of the current device's smallest mapping; 0 if it has no virtual memory management. */
uint64_t vmm_granule(int device);

/* Makes memory on the current device, and returns the driver's status. It lasts until it is both
 * released and unmapped. */
uint32_t vmm_create(uint64_t *memory, uint64_t length, int device);
void vmm_release(uint64_t memory);

/* Puts it behind reserved addresses, open to its own device alone. Returns the driver's status. */
uint32_t vmm_map(uint64_t memory, uint64_t start, uint64_t length, int device);
bool vmm_unmap(uint64_t start, uint64_t length);

bool vmm_set_access(uint64_t start, uint64_t length, int device, bool allowed);

#endif
