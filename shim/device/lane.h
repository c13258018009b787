/* The library's own way to a context's memory: a stream that is ordered with none of the program's,
 * and pinned memory, so that no copy blocks. The GPU may still queue it behind the program's work,
 * so each wait is bounded. The owner does the locking. */
#ifndef CUDACHECK_SHIM_DEVICE_LANE_H
#define CUDACHECK_SHIM_DEVICE_LANE_H

#include <stdbool.h>
#include <stdint.h>

/* As a float or a double of any width it is tiny, so adding to it shows and reading it is harmless.
 */
enum {
    PAINT = 0xa5,
    LANE_READ_LIMIT = 1 << 20
};

/* Start from the context alone. */
typedef struct {
    uint64_t context;
    uint64_t stream;
    uint8_t *memory;
    uint64_t batch; /* the number of the copies being queued; those of lower numbers have ended */
    bool busy;      /* some of them may not have */
    bool broken;
    bool is_registered; /* or else the memory is the driver's */
    bool pushed;
    int capture_mode;
} Lane;

/* Readies this thread for the calls below. False, with nothing to leave, when the lane cannot be
 * used now. `insists` gives earlier copies, or in lane_wait these, longer to end. */
bool lane_enter(Lane *lane, bool insists);
void lane_leave(Lane *lane);

/* These only queue the work. A read goes `offset` bytes into room for LANE_READ_LIMIT, and returns
 * that place; NULL when it fails. */
bool lane_paint(Lane *lane, uint64_t address, uint64_t size);
const uint8_t *lane_read(Lane *lane, uint64_t address, uint64_t size, uint64_t offset);

/* Whether all that was queued has ended well. */
bool lane_wait(Lane *lane, bool insists);

/* Call once the context is gone. */
void lane_release(Lane *lane);

#endif
