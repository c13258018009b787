/* The findings for a GPU that has faulted, or is stuck. */
#ifndef CUDACHECK_SHIM_CHECKS_FAULTS_H
#define CUDACHECK_SHIM_CHECKS_FAULTS_H

#include "shim/checks/finding.h"
#include "shim/helper/culprits.h"
#include "shim/state/waits.h"

typedef struct {
    uint32_t status;     /* 0 while the driver has yet to give one */
    uint64_t context;    /* or 0 */
    int device;          /* or -1 */
    uint64_t time;       /* in microseconds since 1970 */
    const Call *call;    /* the root call where it surfaced, or NULL */
    StackId stack;       /* of that call */
    const char *no_dump; /* a hint, for when there is no culprit */
} GpuFault;

/* `culprit` may be NULL. These set `stack` to the place to blame. */
Finding *explain_fault(const GpuFault *fault, const Culprit *culprit, StackId *stack);
Finding *explain_hang(const GpuFault *fault, const Wait *wait, const Culprit *culprit,
                      StackId *stack);

#endif
