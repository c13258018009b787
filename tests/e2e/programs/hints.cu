/* Mistakes for which the general advice would be wrong. */
#include <cuda_runtime_api.h>

#include "case.h"

namespace filters {
__constant__ float taps[8];
}

static float *device;

CASE(address_of_the_pointer) {     // @finds wrong-copy-kind
    OK(cudaMalloc(&device, SIZE)); // @note
    void *destination = buggy ? static_cast<void *>(&device) : device;
    TRY(cudaMemcpy(destination, host, sizeof device, H2D)); // @bug @says &
}

CASE(plain_copy_to_a_symbol) { // @finds wrong-copy-kind
    void *taps = filters::taps;
    if (!buggy)
        OK(cudaGetSymbolAddress(&taps, filters::taps));
    TRY(cudaMemcpy(taps, host, 4, H2D)); // @bug @says "filters::taps"; use cudaMemcpyToSymbol
}

CASE(bytes_added_to_a_typed_pointer) {                              // @finds copy-out-of-bounds
    OK(cudaMalloc(&device, SIZE));                                  // @note
    TRY(cudaMemcpy(device + (buggy ? SIZE / 2 : 0), host, 4, H2D)); // @bug @says 4096 bytes past
}
