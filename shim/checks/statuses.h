/* What a status means, and the finding for a failure that no table explains. */
#ifndef CUDACHECK_SHIM_CHECKS_STATUSES_H
#define CUDACHECK_SHIM_CHECKS_STATUSES_H

#include "shim/api/fault_statuses.h"
#include "shim/checks/finding.h"

bool status_is_about_capture(uint32_t status);
bool status_means_no_cuda(uint32_t status);

Finding *explain_status(const Call *call);

#endif
