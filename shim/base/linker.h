/* Reaches the functions that the library stands in front of. */
#ifndef CUDACHECK_SHIM_BASE_LINKER_H
#define CUDACHECK_SHIM_BASE_LINKER_H

typedef void *Dlsym(void *handle, const char *name);

/* The C library's dlsym. Safe before anything is initialized. */
Dlsym *linker_dlsym(void);

/* The definition of `name` that ours hides, looked up once and kept in `cache`. */
void *linker_next(void *_Atomic *cache, const char *name);

#endif
