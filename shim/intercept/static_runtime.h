/* Redirects the entry points of a runtime that is linked into a module, by writing a jump over the
 * start of each. No thread may be running the module's code. */
#ifndef CUDACHECK_SHIM_INTERCEPT_STATIC_RUNTIME_H
#define CUDACHECK_SHIM_INTERCEPT_STATIC_RUNTIME_H

#include "shim/base/modules.h"

void static_runtime_redirect(Module *module);

#endif
