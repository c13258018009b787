/* With UNCACHED, carries out those allocations and frees of a framework that need more than its
 * own switch. docs/memory.md says what each framework gets. */
#ifndef CUDACHECK_SHIM_DEVICE_UNCACHED_CALLS_H
#define CUDACHECK_SHIM_DEVICE_UNCACHED_CALLS_H

#include "shim/device/forward.h"

typedef void CarryOut(Call *call, Forward *forward);

/* True when it has dealt with the call; `carry_out` is the usual way to do that. */
bool uncached_perform(Call *call, Forward *forward, CarryOut *carry_out);

#endif
