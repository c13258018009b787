/* Arithmetic on sizes and addresses. */
#ifndef CUDACHECK_SHIM_BASE_ROUNDING_H
#define CUDACHECK_SHIM_BASE_ROUNDING_H

#include <stdint.h>

static inline uint64_t round_up_to(uint64_t size, uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

#endif
