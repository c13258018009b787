/* The library's own memory. It comes from mmap, never from malloc: the program's heap may be
 * corrupt, replaced or locked when the library runs. */
#ifndef CUDACHECK_SHIM_BASE_HEAP_H
#define CUDACHECK_SHIM_BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed and aligned to 16 bytes, or to 64 if the size is a multiple of that. NULL when memory has
 * run out. */
void *heap_allocate(size_t size);

/* `size` is the one that was asked for. Accepts NULL. */
void heap_release(void *block, size_t size);

/* Moves `block`, which may be NULL, into a larger one. On failure it is left as it was. */
void *heap_grow(void *block, size_t size, size_t new_size);

/* Whether any request has failed, after which the tables may lack entries. */
bool heap_ran_out(void);

#endif
