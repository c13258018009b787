/* Adds to a finding the launch that is behind it, or those that may be. */
#ifndef CUDACHECK_SHIM_CHECKS_BLAME_H
#define CUDACHECK_SHIM_CHECKS_BLAME_H

#include "shim/checks/finding.h"
#include "shim/checks/suspects.h"

/* The one place that can have launched it, or NULL. */
const Work *suspects_agree(const Suspects *suspects, const Culprit *culprit);

/* `suspects` may be NULL, and so may `culprit`. */
void blame(Finding *finding, const Suspects *suspects, const Culprit *culprit);

/* Adds the GPU's identity, if `device` is not -1, and a time in microseconds since 1970. */
void name_gpu(Finding *finding, int device, uint64_t time);

#endif
