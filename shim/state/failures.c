#include "shim/state/failures.h"

#include "shim/base/lock.h"

static FailedAllocation history[FAILED_ALLOCATION_HISTORY];
static size_t count;
static _Thread_local ThreadFailures this_thread;

void failed_allocations_add(const FailedAllocation *failure) {
    lock_take(LOCK_FAILURES);
    history[count++ % FAILED_ALLOCATION_HISTORY] = *failure;
    lock_drop(LOCK_FAILURES);
}

bool failed_allocation_at(size_t age, FailedAllocation *found) {
    lock_take(LOCK_FAILURES);
    bool kept = age < count && age < FAILED_ALLOCATION_HISTORY;
    if (kept)
        *found = history[(count - 1 - age) % FAILED_ALLOCATION_HISTORY];
    lock_drop(LOCK_FAILURES);
    return kept;
}

ThreadFailures *thread_failures(void) {
    return &this_thread;
}
