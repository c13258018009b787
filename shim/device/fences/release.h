/* Ends fenced blocks, and unmaps each once the device is done with it. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_RELEASE_H
#define CUDACHECK_SHIM_DEVICE_FENCES_RELEASE_H

#include "shim/device/fences/fences.h"
#include "shim/device/forward.h"
#include "shim/state/contexts.h"

/* Carries out any kind of free of an address in the fences' space, and returns its status. */
uint32_t fence_free(Call *call, Forward *forward);

/* For a block that is not in the table, and that nothing uses. */
void fence_unmap(const Fence *fence);

/* Unmaps the freed blocks that their streams have got past. It waits for nothing. */
void fences_collect(void);

/* Call before a context may end, and then with what did end; NULL if nothing did. */
void fences_teardown_begin(void);
void fences_teardown_end(const Teardown *teardown);

/* Call between those when a context may have ended, and it is not known which. */
void fences_drop_events(void);

#endif
