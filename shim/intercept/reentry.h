/* Calls that arrive on a thread that is in the middle of another: from a signal handler, or from
 * another tool's callback. The tables may be locked or half changed, so these are not checked. */
#ifndef CUDACHECK_SHIM_INTERCEPT_REENTRY_H
#define CUDACHECK_SHIM_INTERCEPT_REENTRY_H

#include "shim/api/call.h"
#include "shim/intercept/bindings.h"
#include "shim/state/unwind.h"

/* How the present call is reached from `outer`, or with NULL, from the thread's start. Slow. */
Arrival reentry_arrival(const Call *outer);

/* Makes the call as it is. Once a handler has made or ended something that way, or jumped out of
 * the library's own driver call, the tables are wrong: this raises ALERT_LOST_TRACK, after which
 * every call must come here. */
uint64_t reentry_forward(const Binding *binding, const uint64_t *registers,
                         const uint64_t *return_slot, const Call *outer);

#endif
