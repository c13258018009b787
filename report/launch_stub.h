/* Recognizes the host functions that the compiler puts between kernel<<<...>>>() and cudart.
 *
 * Innermost first, they are __device_stub__MANGLED, for a template __wrapper__device_stub_NAME,
 * and a host stub that bears the kernel's own name and line. Optimization may drop any of them. */
#ifndef CUDACHECK_REPORT_LAUNCH_STUB_H
#define CUDACHECK_REPORT_LAUNCH_STUB_H

#include <stdbool.h>

/* Every name here is demangled, or NULL when unknown. */
bool is_device_stub(const char *function);

/* Whether `function`, which called `callee`, is the host stub that belongs to that device stub. */
bool is_host_stub_of(const char *function, const char *callee);

/* Whether `function` is the host stub of `kernel`, judged by the names alone. */
bool is_named_like_kernel(const char *function, const char *kernel);

#endif
