/* Which devices may use which others' memory. */
#ifndef CUDACHECK_SHIM_STATE_PEERS_H
#define CUDACHECK_SHIM_STATE_PEERS_H

#include "shim/state/allocations.h"
#include "shim/state/contexts.h"

bool devices_are_several(void);

/* For the current device, and the context that owns the memory. */
void peers_set_access(uint64_t peer_context, bool is_enabled);

/* Access ends with the context that enabled it. */
void peers_reset(const Teardown *teardown);

/* The device that owns `address`, in the live `block`, if the driver confirms that the current
 * device cannot reach it; else -1. The driver is asked once for a block that can be reached. */
int owner_out_of_reach(const Allocation *block, uint64_t address, uint64_t current_context);

#endif
