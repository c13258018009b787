/* The path of every intercepted call: check, perform, check again, report. */
#ifndef CUDACHECK_SHIM_INTERCEPT_DISPATCH_H
#define CUDACHECK_SHIM_INTERCEPT_DISPATCH_H

#include "shim/api/call.h"
#include "shim/intercept/bindings.h"

/* Entered from the thunks, with the caller's argument registers and its return address's slot. */
uint64_t dispatch(const Binding *binding, uint64_t *registers, const uint64_t *return_slot);

/* Hides this thread's innermost call, which is returned, from code that interrupts it and may never
 * come back. dispatch_resume undoes that. */
Call *dispatch_suspend(void);
void dispatch_resume(Call *call);

/* Reports what was held against a call that has crashed. Returns whether that explains it. */
bool dispatch_report_crash(Call *call);

#endif
