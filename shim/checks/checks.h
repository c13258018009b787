/* Runs the checks that fit a call, and leaves what they find in `call->finding`. */
#ifndef CUDACHECK_SHIM_CHECKS_CHECKS_H
#define CUDACHECK_SHIM_CHECKS_CHECKS_H

#include "shim/checks/finding.h"

/* Returns true when the finding must be reported now, because the call may never return. */
bool check_before(Call *call);

/* The same for a call that is known to be a launch in the driver. */
bool check_before_launch(Call *call);

/* A call inside another hands its finding on to the root. */
void check_after(Call *call);

#endif
