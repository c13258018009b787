/* The timed events that barriers.h records. */
#ifndef CUDACHECK_SHIM_DEVICE_BARRIER_EVENTS_H
#define CUDACHECK_SHIM_DEVICE_BARRIER_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

/* 0 when it is not known. */
uint64_t context_of_stream(uint64_t stream);

/* Does nothing during a capture that this could break, and then returns false. */
bool barrier_record(uint64_t stream);

/* Records one and waits for it, on `stream` or, if that is 0, on a stream of the library's own in
 * `context`. The wait is bounded, and ends when a dump begins. Returns a sticky status, or success.
 */
uint32_t barrier_pass(uint64_t context, uint64_t stream);

#endif
