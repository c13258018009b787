/* Decides what becomes of a root call that failed or has a finding. */
#ifndef CUDACHECK_SHIM_CHECKS_VERDICT_H
#define CUDACHECK_SHIM_CHECKS_VERDICT_H

#include "shim/checks/finding.h"

typedef enum {
    VERDICT_QUIET,
    VERDICT_FOLLOW_ON, /* it failed only because of an error that has been reported */
    VERDICT_REPORT,    /* `call->finding` is complete */
} Verdict;

Verdict verdict_on(Call *call);

/* Keeps what later reports will want to know. `report` is its number, or 0 for none. */
void verdict_remember(Call *call, unsigned report);

#endif
