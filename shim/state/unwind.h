/* Walks the calling thread's stack. */
#ifndef CUDACHECK_SHIM_STATE_UNWIND_H
#define CUDACHECK_SHIM_STATE_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Loads the unwinder if that is still to do. Call outside CUDA, and with no lock held. */
void unwind_prepare(void);

/* NULL when libgcc's unwinder is not loaded, or cannot be used. */
void *unwind_libgcc_function(const char *name);

/* Writes return addresses, innermost first, and returns how many. */
size_t unwind(uint64_t *addresses, size_t capacity);

/* Writes where each return address lies, outwards from the one at `first`, and returns how many; 0
 * when that cannot be told, as across a signal's frame. Much slower. It reads the code at each
 * of them, and looks no further than `capacity`. */
size_t unwind_slots(const uint64_t *first, const uint64_t **slots, size_t capacity);

typedef enum {
    ARRIVAL_BY_CALL,
    ARRIVAL_BY_SIGNAL,
    ARRIVAL_AFTER_JUMP /* no frame returns through the slot, so a longjmp has left that one */
} Arrival;

/* How the thread came here from the frame that returns to `return_address`, or with 0, from the
 * stack's end. `slot`, which may be NULL, is where a frame on the way keeps its return address.
 * Locks may be held. */
Arrival unwind_arrival(const uint64_t *slot, uint64_t return_address);

#endif
