/* Earlier failures, kept as evidence for later reports. */
#ifndef CUDACHECK_SHIM_STATE_FAILURES_H
#define CUDACHECK_SHIM_STATE_FAILURES_H

#include "shim/api/call.h"

enum {
    FAILED_ALLOCATION_HISTORY = 16
};

typedef struct {
    const ApiFunction *function;
    uint64_t slot; /* where the pointer would have been written */
    uint64_t size;
    StackId stack;
    unsigned report; /* its number, or 0 when it stayed quiet */
} FailedAllocation;

void failed_allocations_add(const FailedAllocation *failure);

/* By age, from 0 for the newest. */
bool failed_allocation_at(size_t age, FailedAllocation *found);

/* What is known of the calling thread. */
typedef struct {
    bool has_failed;
    int allowances; /* how many stretches that may fail it is inside */
    /* Its last failure that stayed quiet: */
    const ApiFunction *function;
    uint32_t status;
    uint64_t return_address;
} ThreadFailures;

ThreadFailures *thread_failures(void);

#endif
