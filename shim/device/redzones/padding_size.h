/* How much padding a block can have. The driver packs blocks of up to half a granule into shared
 * granules, in steps, and gives larger ones whole granules. */
#ifndef CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_SIZE_H
#define CUDACHECK_SHIM_DEVICE_REDZONES_PADDING_SIZE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PACKING_STEP = 512,
    PACKING_GRANULE = 2 << 20,
    PADDING_LIMIT = 64 << 10
};

/* How much more of the driver's memory each of many such blocks takes when it is padded. */
uint64_t padding_cost(uint64_t size, uint64_t padding);

/* What the next block's padding may cost, given the padded blocks that there are. */
uint64_t padding_allowance(uint64_t block_bytes, uint64_t cost_so_far);

/* In bytes; 0 for none. */
uint32_t padding_for(uint64_t size, bool is_pinned, uint64_t allowance);

/* Whether a pitched block can have one more row. */
bool padding_allows_row(uint64_t width, uint64_t height, uint64_t allowance);

#endif
