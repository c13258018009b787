/* Keeps a core dump from changing what the program sees of a fault. */
#ifndef CUDACHECK_SHIM_DEVICE_DUMP_EFFECTS_H
#define CUDACHECK_SHIM_DEVICE_DUMP_EFFECTS_H

#include "shim/api/call.h"

/* What the call, which has just returned `status`, would have returned with no dump. */
uint32_t status_without_dump(const Call *call, uint32_t status);

/* The same for any call whose success would say that work has ended well. */
uint32_t status_after_dump(uint32_t status);

/* Natively a call that follows a fault is refused at once. During a dump it would get past that
 * test, and then fail halfway or crash in the dump's writer. So it waits for the dump first. */
void hold_back_during_dump(const Call *call);

#endif
