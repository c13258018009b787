/* Finds writes just past a buffer and into the quarantine: decides when zones are painted, checked
 * and given up. docs/redzones.md states the limits. Call with no lock held. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_REDZONES_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_REDZONES_H

#include "shim/state/allocations.h"

/* Around each driver call that is carried out, inside of its recording before and outside of it
 * after. The first returns false for a free that must not reach the driver, because a copy of ours
 * to the block is held up. `padding` is what an allocation got. */
bool redzones_before(const Call *call);

/* The same for a call that is known to launch a kernel. */
void redzones_before_launch(void);
void redzones_after(const Call *call, uint32_t padding);

/* For a block that has entered the quarantine, and one about to leave it. */
void redzones_watch_freed(const Allocation *block);
void redzones_release_freed(const Allocation *block);

/* Stops judging the block at this address, whose bytes a reported call is about to change. */
void redzones_excuse(uint64_t address);

/* For a wait of the library's own that has succeeded. The program's are seen by redzones_after. */
void redzones_check_after_wait(void);

/* Checks all that is due, from any thread. It waits for no kernel. */
void redzones_check_at_exit(void);

#endif
