/* Pinned memory of the library's own. It stays readable whatever becomes of the context, and takes
 * none of the addresses that the program's pinned buffers would get. */
#ifndef CUDACHECK_SHIM_DEVICE_OWN_PINNED_H
#define CUDACHECK_SHIM_DEVICE_OWN_PINNED_H

#include <stddef.h>

/* Registered in the current context, with the flags of cuMemHostRegister; or NULL. munmap ends it.
 */
void *own_pinned_new(size_t size, unsigned flags);

#endif
