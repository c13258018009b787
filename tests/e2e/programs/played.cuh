// Kernels that the simulator plays by name, with bodies that do the same on a GPU. A test may write
// its own: the name holds one of these names, and the first two parameters are these.
#pragma once

#include <cassert>

__global__ void sim_store(char *p, long offset) {
    p[offset] = 1; // @device sim_store
}

// It uses the byte, so that the warp is still there when the load faults.
__global__ void sim_load(char *p, long offset) {
    if (*(volatile char *)(p + offset) == 1) // @device sim_load
        __nanosleep(1);
}

// Stores an int one byte after p + offset, which the caller aligns.
__global__ void sim_misaligned(char *p, long offset) {
    *(volatile int *)(p + offset + 1) = 1; // @device sim_misaligned
}

// The caller passes an offset that is not negative.
__global__ void sim_assert(char *p, long offset) {
    assert(offset < 0); // @device sim_assert
}

// A GPU gives up after about a minute, so that a broken test cannot hold it.
__global__ void sim_spin(char *p, long offset) {
    // clang-format off
    for (long end = clock64() + (100L << 30); !*(volatile char *)(p + offset) && clock64() < end;) {} // @device sim_spin
    // clang-format on
}
