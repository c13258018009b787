/* Remembers what the program gives to cuLink, for when it loads the cubin that came of that. The
 * link itself is left alone, since its result may be saved and used by another run. Thread-safe. */
#ifndef CUDACHECK_SHIM_DEVICE_SWAP_LINKS_H
#define CUDACHECK_SHIM_DEVICE_SWAP_LINKS_H

#include "shim/device/forward.h"
#include "shim/device/swap/jit_options.h"
#include "shim/state/images.h"

typedef struct LinkInput {
    struct LinkInput *next;
    size_t size;
    uint8_t bytes[];
} LinkInput;

typedef struct Link {
    JitOptions options;
    LinkInput *inputs;
    bool lacks_input;
    uint64_t key;
    struct Link *newer;
    _Atomic unsigned readers;
} Link;

/* Forwards a call of the cuLink family. */
uint32_t links_follow(Call *call, Forward *forward);

/* NULL when there was none, not all of its inputs could be kept, or it has made way for 256 MiB of
 * newer ones. It lasts until it is put back, which accepts NULL. */
Link *link_that_made(Image cubin);
void link_put_back(Link *link);

#endif
