/* Memory for reports. It is the heap's while that lasts, and then comes from a fixed reserve, so
 * that a finding still comes out once the tables have taken all there is. */
#ifndef CUDACHECK_SHIM_BASE_RESERVE_H
#define CUDACHECK_SHIM_BASE_RESERVE_H

#include <stddef.h>

/* As heap_allocate and heap_release. */
void *reserve_allocate(size_t size);
void reserve_release(void *block, size_t size);

#endif
