/* The bytes from which the helper may get the PTX of what a call has loaded. */
#ifndef CUDACHECK_SHIM_DEVICE_SWAP_SOURCE_H
#define CUDACHECK_SHIM_DEVICE_SWAP_SOURCE_H

#include "common/spelling.h"
#include "shim/device/swap/links.h"
#include "shim/state/images.h"

typedef struct {
    Word *images; /* what was loaded, and then the objects that it was linked from */
    size_t count, capacity;
    Image file;
    Link *link;
} Source;

/* For a load that has succeeded. Adds the options of a link that made the image. Returns NULL, or
 * what stands in the way, in words that follow "because". Release it either way. */
const char *source_read(Source *source, const Call *call, JitOptions *options);
void source_release(Source *source);

#endif
