/* SYNC=1: waits for each launch. */
#ifndef CUDACHECK_SHIM_DEVICE_LAUNCH_WAIT_H
#define CUDACHECK_SHIM_DEVICE_LAUNCH_WAIT_H

#include "shim/api/call.h"

/* For a driver call that launched something. Returns the status of the wait, or success when it
 * made none. */
uint32_t wait_for_launch(const Call *call);

#endif
