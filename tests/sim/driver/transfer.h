// A copy or memset of up to three dimensions: checks it against the blocks, and moves its bytes.
#pragma once

#include "tests/sim/driver/call.h"

struct side {
    CUdeviceptr address;
    bool on_device; // the caller says so, and the address must lie in a block
    size_t pitch;
    size_t slice_pitch;
};

struct transfer {
    struct side to;
    struct side from; // unused by a memset
    size_t width;     // in bytes
    size_t height;
    size_t depth;
    size_t element_size; // of a memset; 0 for a copy
    unsigned value;
    bool between_peers; // it needs no access from the current device
};

CUresult transfer_check(const struct transfer *transfer);

// The transfer must have passed the check. An address in no block is taken for host memory, so
// the driver crashes on freed device memory, as the real one does.
void transfer_run(const struct transfer *transfer);
