/* Finds the PTX behind what a program gives the driver. Nothing in the bytes is trusted. */
#ifndef CUDACHECK_INSTRUMENT_IMAGE_H
#define CUDACHECK_INSTRUMENT_IMAGE_H

#include "common/message.h"
#include "symbolize/bytes.h"

typedef struct {
    char **texts; /* several for separately compiled code; each ends in a NUL */
    size_t count;
} ImagePtx;

/* `image` is a fatbin, a cubin or PTX. `objects` are the fatbins that it was linked from, if any.
 * The PTX is that of the very code which a device of `architecture`, such as 90, would run: other
 * PTX may have been compiled from other source. It needs no option to compute what that code does.
 * False, with words to follow "because" in `reason`, when there is none. */
bool image_find_ptx(Bytes image, const Bytes *objects, size_t object_count, unsigned architecture,
                    ImagePtx *found, Message *reason);
void image_ptx_release(ImagePtx *found);

#endif
