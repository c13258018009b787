/* Recognizes, by the symbol alone, kernels whose arguments the user did not spell out. */
#ifndef CUDACHECK_REPORT_KERNEL_OWNER_H
#define CUDACHECK_REPORT_KERNEL_OWNER_H

#include <stdbool.h>

/* By its own namespace or prefix. A user's kernel that takes a library's types is the user's. */
bool kernel_is_of_library(const char *symbol);

/* `name` is demangled, or is the symbol again when the demangler gave up. */
bool kernel_involves_lambda(const char *name);

#endif
