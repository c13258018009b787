/* The driver evicts the library from the caches at each launch, so a launch costs by the lines and
 * pages of code that it touches. These keep its path together, and the rest out of it. */
#ifndef CUDACHECK_SHIM_BASE_HOT_H
#define CUDACHECK_SHIM_BASE_HOT_H

#define HOT __attribute__((hot))
#define COLD __attribute__((cold, noinline))
#define OUT_OF_LINE __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Takes in all that the function calls, down to what is COLD or OUT_OF_LINE. The driver's own calls
 * go so deep that the return from each frame around it is mispredicted. */
#define ONE_FRAME __attribute__((hot, noinline, flatten))

#endif
