/* Relays the callbacks of cuStreamAddCallback. Natively a fault runs them with its status; after a
 * dump the driver never does. */
#ifndef CUDACHECK_SHIM_DEVICE_CALLBACKS_H
#define CUDACHECK_SHIM_DEVICE_CALLBACKS_H

#include "shim/api/call.h"

uint32_t callback_forward(const Call *call, uint32_t (*forward)(const Call *call));

bool callbacks_are_pending(void);

/* Runs those of a context that has faulted, oldest first. */
void callbacks_fail(uint64_t context, uint32_t status);

#endif
