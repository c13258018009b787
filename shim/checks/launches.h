/* Explains a launch that was refused, by the limit that it passed. */
#ifndef CUDACHECK_SHIM_CHECKS_LAUNCHES_H
#define CUDACHECK_SHIM_CHECKS_LAUNCHES_H

#include "shim/checks/finding.h"

Finding *explain_launch(const Call *call);

/* The symbol of the kernel that the call launches, or NULL. */
const char *launched_kernel(const Call *call);

#endif
