/* The addresses of fenced blocks. Each range has a wide gap on both sides, and is handed out only
 * once for as long as new addresses can be reserved. Thread-safe; call with no lock held. */
#ifndef CUDACHECK_SHIM_DEVICE_FENCES_SPACE_H
#define CUDACHECK_SHIM_DEVICE_FENCES_SPACE_H

#include <stdbool.h>
#include <stdint.h>

/* The start of `length` reserved bytes, aligned to `granule`; 0 when there are none. */
uint64_t space_take(uint64_t length, uint64_t granule);

/* Says that nothing is mapped there any more. */
void space_return(uint64_t start);

/* Whether the address is in a range or a gap, where the program can have nothing of its own. */
bool space_holds(uint64_t address);

/* True in the child of a fork whose parent had fences, which the child must not touch. */
bool space_is_inherited(void);

#endif
