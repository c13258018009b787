/* The driver evicts the library from the caches at each launch, so a launch costs by the lines and
 * pages of code that it touches. These keep its path together, and the rest out of it. */
#ifndef CUDACHECK_SHIM_BASE_HOT_H
#define CUDACHECK_SHIM_BASE_HOT_H

#define HOT __attribute__((hot))
#define COLD __attribute__((cold, noinline))

#endif
