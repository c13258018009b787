/* What the linker's name tells of a function whose code is not at hand. */
#ifndef CUDACHECK_SYMBOLIZE_CALLEE_NAMES_H
#define CUDACHECK_SYMBOLIZE_CALLEE_NAMES_H

#include <stdbool.h>

bool is_cuda_function(const char *symbol);

/* Whether both name one CUDA call, as cuMemcpyHtoD_v2_ptds and cuMemcpyHtoD do. */
bool is_same_cuda_call(const char *symbol, const char *call);

/* Whether it is a common function of the C or C++ library that never ends in a jump to the
 * program's code or to CUDA. */
bool is_library_leaf(const char *symbol);

#endif
