/* Picks the driver's own reason for a failure out of its log. */
#ifndef CUDACHECK_SHIM_CHECKS_REASON_H
#define CUDACHECK_SHIM_CHECKS_REASON_H

#include "shim/api/call.h"

/* Keeps the call's first line that says more than the status does. */
void reason_consider(Call *call, const char *line, size_t length);

#endif
