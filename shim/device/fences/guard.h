/* MODE=guard: maps each device allocation by itself, next to an unmapped page. docs/guard.md states
 * the limits, and fences.h how the driver's own behaviour is kept. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_GUARD_H
#define CUDACHECK_SHIM_DEVICE_FENCES_GUARD_H

#include "shim/device/forward.h"

/* Carries out a driver call that fences change, and sets `status`. False for any other. */
bool guard_perform(Call *call, Forward *forward, uint32_t *status);

/* Follows a driver call whose status is set, whoever carried it out, before it is recorded. */
void guard_finish(const Call *call);

#endif
