/* Gives the program rewritten code in the place of its own, and hides the difference. */
#ifndef CUDACHECK_SHIM_DEVICE_SWAP_SWAP_H
#define CUDACHECK_SHIM_DEVICE_SWAP_SWAP_H

#include "shim/device/forward.h"

/* Forwards any call to the driver, and returns the status that it has natively. */
uint32_t swap_perform(Call *call, Forward *forward);

#endif
