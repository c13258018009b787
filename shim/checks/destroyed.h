/* Finds streams and events that are used after their end. */
#ifndef CUDACHECK_SHIM_CHECKS_DESTROYED_H
#define CUDACHECK_SHIM_CHECKS_DESTROYED_H

#include "shim/checks/finding.h"

Finding *check_destroyed_handles(Call *call);

#endif
