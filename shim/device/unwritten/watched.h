/* The buffers that may have unwritten bytes. One that is retired counts as written throughout, and
 * costs nothing more. Hold LOCK_UNWRITTEN. */
#ifndef CUDACHECK_SHIM_DEVICE_UNWRITTEN_WATCHED_H
#define CUDACHECK_SHIM_DEVICE_UNWRITTEN_WATCHED_H

#include "shim/device/unwritten/shadow.h"
#include "shim/state/allocations.h"

/* `stream` is that of a stream-ordered allocation, or SHADOW_LANE. */
void watched_add(Shadow *shadow, const Allocation *block, uint64_t stream);

bool watched_any(void);

/* Marks the range ahead of what is queued next on `stream`, which is the current context's. With
 * SHADOW_LANE it does so at once, so kernels that are still queued may get away with a read. */
void watched_write(DeepRange range, uint64_t stream);

/* Retires those that the range touches, in the same order. */
void watched_retire(DeepRange range, uint64_t stream);

/* For a shadow whose context has gone. */
void watched_forget(const Shadow *shadow);

/* A buffer is exposed once its address may be known on the device. */
bool watched_any_hidden(void);
void watched_expose(DeepRange range);
void watched_retire_exposed(void);

#define ALL_MEMORY ((DeepRange){0, UINT64_MAX})

#endif
