/* Holds small freed blocks back from CUDA, so that no new allocation gets their addresses and hides
 * a use after free. docs/architecture.md states the limits. Call with no lock held. */
#ifndef CUDACHECK_SHIM_DEVICE_QUARANTINE_H
#define CUDACHECK_SHIM_DEVICE_QUARANTINE_H

#include "shim/state/allocations.h"

/* Takes the place of a free that has been recorded, and waits for the device as it would have.
 * False when the free has to be forwarded. */
bool quarantine_take(const Call *call);

bool quarantine_holds(uint64_t address, Allocation *block);

/* Really frees the held block at `address`, if any, so that CUDA answers as it would have. */
void quarantine_release(uint64_t address);

/* Frees what the current context holds, and returns whether that was anything. A real free waits
 * for the device, which the program's own call may not do; so this gives up when the device is
 * still busy after `patience_ms`. */
bool quarantine_drain(unsigned patience_ms);

/* Lets go of a context's records, or with `context` 0 turns the quarantine off for good. */
void quarantine_abandon(uint64_t context);

#endif
