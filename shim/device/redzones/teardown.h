/* Checks a context's zones before it ends, and keeps the lanes out of one that may be going. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_TEARDOWN_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_TEARDOWN_H

#include "shim/api/call.h"

/* Around a call that may end a context, with no lock held. */
void zones_begin_teardown(const Call *call);
void zones_finish_teardown(const Call *call);

/* Whether the lanes may be used. Call with LOCK_REDZONES held. */
bool lanes_are_safe(void);

#endif
