/* Makes fenced blocks. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_ALLOCATE_H
#define CUDACHECK_SHIM_DEVICE_FENCES_ALLOCATE_H

#include "shim/device/forward.h"

/* Carries out an allocation and sets `status`. False when it has to be forwarded as it is. */
bool fence_allocate(Call *call, Forward *forward, uint32_t *status);

#endif
