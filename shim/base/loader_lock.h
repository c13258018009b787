/* glibc guards its list of modules with a lock that it leaves taken in the child of a fork. If
 * another thread held it, a walk of the list, an unwinding or a dlopen never returns there. */
#ifndef CUDACHECK_SHIM_BASE_LOADER_LOCK_H
#define CUDACHECK_SHIM_BASE_LOADER_LOCK_H

#include <stdbool.h>

/* Call once, when the C library has started. */
void loader_lock_watch(void);

/* Whether this process is such a child. False wherever the lock was not found. */
bool loader_is_stuck(void);

#endif
