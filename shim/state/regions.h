/* The gigabytes of address space that have ever held a block, roughly. Most numbers and host
 * addresses lie in none, and so need no look-up. Takes no lock. */
#ifndef CUDACHECK_SHIM_STATE_REGIONS_H
#define CUDACHECK_SHIM_STATE_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    REGION_MARGIN = 4096
};

void regions_add(uint64_t first, uint64_t last);

/* False only if no range that was added comes within REGION_MARGIN of the address. */
bool regions_may_hold(uint64_t address);

#endif
