/* Waits for each launch, under SYNC=1 or CUDA_LAUNCH_BLOCKING=1. */
#ifndef CUDACHECK_SHIM_DEVICE_LAUNCH_WAIT_H
#define CUDACHECK_SHIM_DEVICE_LAUNCH_WAIT_H

#include "shim/api/call.h"

bool launches_are_awaited(void);

/* For a driver call that launched something. Returns the status of the wait, or success when it
 * made none. Under CUDA_LAUNCH_BLOCKING, a fault becomes the call's status too. */
uint32_t wait_for_launch(Call *call);

#endif
