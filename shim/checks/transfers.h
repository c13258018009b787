/* Checks copies and memsets against the allocation table. */
#ifndef CUDACHECK_SHIM_CHECKS_TRANSFERS_H
#define CUDACHECK_SHIM_CHECKS_TRANSFERS_H

#include "shim/checks/finding.h"

/* Before a call, what the table shows at no cost. After one that failed, what takes more to find.
 */
Finding *check_transfers(Call *call);

#endif
