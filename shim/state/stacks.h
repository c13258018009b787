/* Takes the call stack of this thread, and tells whose code a stack is. */
#ifndef CUDACHECK_SHIM_STATE_STACKS_H
#define CUDACHECK_SHIM_STATE_STACKS_H

#include "shim/state/python/frames.h"
#include "shim/state/stack_store.h"

/* Those that make a stack need no lock to be held. */

/* Where the root of `call` was made. Unwound at the first use. */
StackId call_stack(Call *call);

/* This thread's stack, from the frame that `return_address` goes back to. */
StackId stack_from_return(uint64_t return_address);

/* The same from inside a signal handler, starting at the instruction that was interrupted. */
StackId stack_from_fault(uint64_t instruction);

/* A stack of one frame. */
StackId stack_of_caller(uint64_t return_address);

/* Whose code made the call, looking past the CUDA runtime. */
Origin stack_origin(StackId stack);
Origin call_origin(Call *call);

#endif
