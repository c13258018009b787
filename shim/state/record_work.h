/* Keeps the journal in step with the driver's launches, copies and waits. */
#ifndef CUDACHECK_SHIM_STATE_RECORD_WORK_H
#define CUDACHECK_SHIM_STATE_RECORD_WORK_H

#include "shim/api/call.h"

/* Both take any call to the driver. */
void record_work_before(Call *call);
void record_work_after(Call *call);

/* The first, for a call that is known to launch a kernel. */
void record_launch_before(Call *call);

#endif
