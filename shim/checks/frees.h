/* Checks what is given to cudaFree and its kin. */
#ifndef CUDACHECK_SHIM_CHECKS_FREES_H
#define CUDACHECK_SHIM_CHECKS_FREES_H

#include "shim/checks/finding.h"

/* Before a call, what the table shows at no cost. After one that failed, unknown pointers too. */
Finding *check_free(const Call *call);

#endif
