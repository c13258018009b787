/* MODE=guard: maps each device allocation by itself, next to an unmapped page. */
#ifndef CUDACHECK_SHIM_DEVICE_GUARD_H
#define CUDACHECK_SHIM_DEVICE_GUARD_H

#include "shim/device/perform.h"

/* Carries out a driver call that fences change, and sets `status`. False for any other. */
bool guard_perform(Call *call, Forward *forward, uint32_t *status);

#endif
