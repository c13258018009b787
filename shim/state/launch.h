/* Reads a kernel and its arguments out of a call to the driver. */
#ifndef CUDACHECK_SHIM_STATE_LAUNCH_H
#define CUDACHECK_SHIM_STATE_LAUNCH_H

#include "shim/api/launch_abi.h"
#include "shim/state/work.h"

/* The kernel that the call launches, with no stack yet; NULL when there is none. It lasts until
 * this thread reads another. */
Work *launch_read(Call *call);

/* The same for a call that is about to be forwarded. It does not read again if launch_read has just
 * done so. */
Work *launch_take(Call *call);

/* allocations_epoch() when a kernel was last taken for the first time, or may have been. */
uint64_t launches_epoch_of_newest_kernel(void);

/* The same for a graph's node. */
Work *launch_read_node(const KernelNode *node);

/* Notes where on the host the call is, and whose code is making it. */
void launch_note_caller(Work *work, Call *call);

#endif
