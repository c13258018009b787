/* Opens fenced blocks to other devices. A mapping does not follow cuCtxEnablePeerAccess. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_PEERS_H
#define CUDACHECK_SHIM_DEVICE_FENCES_PEERS_H

#include "shim/device/fences/fences.h"
#include "shim/state/contexts.h"

/* Opens a new block to the devices that have peer access to its own. */
void peers_open(uint64_t base);

/* Follow a successful change of the current context's access to `peer`, or a context's end. */
void peers_enable(uint64_t peer);
void peers_disable(uint64_t peer);
void peers_teardown(const Teardown *teardown);

/* Opens the block for good to a device that copies it. False if that device cannot reach it. */
bool peers_open_for_copy(const Fence *fence, int device);

#endif
