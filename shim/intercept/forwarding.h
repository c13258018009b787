/* Hands a call to the real function, with the arguments and the errno that the program gave it. */
#ifndef CUDACHECK_SHIM_INTERCEPT_FORWARDING_H
#define CUDACHECK_SHIM_INTERCEPT_FORWARDING_H

#include "shim/api/call.h"
#include "shim/intercept/bindings.h"

/* Does nothing else. */
uint64_t forward_bare(const Binding *binding, const uint64_t *registers,
                      const uint64_t *return_slot);

/* Keeps errno from the library's own work, until the next `forward`. */
void forwarding_keep_errno(void);
int forwarding_kept_errno(void);

/* Also undoes what a core dump does to the call. */
uint32_t forward(const Call *call);

#endif
