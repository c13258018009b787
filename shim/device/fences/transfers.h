/* Makes copies and memsets of fenced blocks behave as those of plain ones. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_TRANSFERS_H
#define CUDACHECK_SHIM_DEVICE_FENCES_TRANSFERS_H

#include "shim/device/forward.h"

/* Sets `status` for a transfer that must not reach the driver as it is. False for any other call.
 */
bool fence_transfer(Call *call, uint32_t *status);

/* Call when it has succeeded. Waits for it, if a block's CU_POINTER_ATTRIBUTE_SYNC_MEMOPS asks. */
void fence_transfer_finish(const Call *call);

#endif
