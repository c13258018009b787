/* For a function that `make sanitize` must not instrument: one that a sanitizer calls before it has
 * its shadow memory, or that reads what another library guards. */
#ifndef CUDACHECK_SHIM_BASE_UNSANITIZED_H
#define CUDACHECK_SHIM_BASE_UNSANITIZED_H

#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

#endif
