/* Points a module's imports from the driver and from a shared runtime at thunks. The library
 * exports none of their names, so it changes neither what links nor what a probe finds. */
#ifndef CUDACHECK_SHIM_INTERCEPT_IMPORTS_H
#define CUDACHECK_SHIM_INTERCEPT_IMPORTS_H

#include "shim/base/dynamic.h"

void imports_redirect(const Dynamic *dynamic);

/* The CUDA function `name` of a library that the module needs. NULL when some calls may reach it by
 * another way than its thunk: the library was not there from the start, or another tool is too. */
void *imports_behind_thunk(const Dynamic *dynamic, const char *name);

/* Whether the module could hold a static runtime, which must open the driver itself. */
bool imports_suggest_static_runtime(const Dynamic *dynamic);

/* libc's dlsym is found before ours under RTLD_DEEPBIND, and when only a library links to us. So is
 * that of a tool that is preloaded first. */
void imports_redirect_dlsym(const Dynamic *dynamic);

#endif
