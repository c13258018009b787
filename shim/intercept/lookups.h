/* Hands out thunks to code that looks CUDA functions up by name. */
#ifndef CUDACHECK_SHIM_INTERCEPT_LOOKUPS_H
#define CUDACHECK_SHIM_INTERCEPT_LOOKUPS_H

#include "shim/api/call.h"

/* The C half of our dlsym; see STAND_IN in x86_64_entry.S. */
void *route_dlsym(void **arguments, uint64_t return_address);

/* The same for a module whose dlsym would be another tool's, which still gets every call. */
void *route_dlsym_before_tool(void **arguments, uint64_t return_address);

/* For a cuGetProcAddress that has succeeded. */
void lookups_wrap_result(const Call *call);

#endif
