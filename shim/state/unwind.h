/* Walks the calling thread's stack. */
#ifndef CUDACHECK_SHIM_STATE_UNWIND_H
#define CUDACHECK_SHIM_STATE_UNWIND_H

#include <stddef.h>
#include <stdint.h>

/* Loads the unwinder if that is still to do. Call outside CUDA, and with no lock held. */
void unwind_prepare(void);

/* Writes return addresses, innermost first, and returns how many. */
size_t unwind(uint64_t *addresses, size_t capacity);

#endif
