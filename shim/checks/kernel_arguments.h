/* Checks the arguments of a launch, and of a graph's kernels at its replay. */
#ifndef CUDACHECK_SHIM_CHECKS_KERNEL_ARGUMENTS_H
#define CUDACHECK_SHIM_CHECKS_KERNEL_ARGUMENTS_H

#include "shim/checks/finding.h"

/* For a call to the driver that is yet to be forwarded. They return an error; a warning goes to the
 * pending findings, so that it cannot hide a failure of the call. */
Finding *check_launch(Call *call);
Finding *check_replay(Call *call);

#endif
