/* Findings that are not about the call in which they were made. They are printed as the next root
 * call returns, or at exit. */
#ifndef CUDACHECK_SHIM_CHECKS_PENDING_H
#define CUDACHECK_SHIM_CHECKS_PENDING_H

#include "shim/checks/finding.h"

/* Takes the finding over. `stack` is the place to blame. */
void pending_add(Finding *finding, StackId stack);

/* A line about the checker itself. */
void pending_notice(const char *message);

/* The oldest, or NULL. A notice has no id. The caller releases it. */
Finding *pending_take(StackId *stack);

#endif
