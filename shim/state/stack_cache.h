/* Spares a thread from unwinding a stack that it has had before. An entry knows where each return
 * address lies, and counts only if all of them are there again. */
#ifndef CUDACHECK_SHIM_STATE_STACK_CACHE_H
#define CUDACHECK_SHIM_STATE_STACK_CACHE_H

#include "shim/api/call.h"

typedef StackId Unwinder(uint64_t return_address);

/* The stack that starts with the return address at `slot`, on this thread. `unwinder` makes it when
 * it is not known. */
StackId stack_cached(const uint64_t *slot, Unwinder *unwinder);

#endif
