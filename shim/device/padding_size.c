#include "shim/device/padding_size.h"

enum {
    LEAST_PADDING = 64,
    FIRST_ALLOWANCE = PACKING_GRANULE / 2,
    BYTES_FOR_EACH_SPENT = 64
};

#define LARGEST_SIZE (UINT64_C(1) << 48)

static uint64_t round_up(uint64_t size, uint64_t step) {
    return (size + step - 1) / step * step;
}

static uint64_t footprint(uint64_t size) {
    if (size > PACKING_GRANULE / 2)
        return round_up(size, PACKING_GRANULE);
    return PACKING_GRANULE / (PACKING_GRANULE / round_up(size, PACKING_STEP));
}

uint64_t padding_cost(uint64_t size, uint64_t padding) {
    return footprint(size + padding) - footprint(size);
}

uint64_t padding_allowance(uint64_t block_bytes, uint64_t cost_so_far) {
    uint64_t total = FIRST_ALLOWANCE + block_bytes / BYTES_FOR_EACH_SPENT;
    return total > cost_so_far ? total - cost_so_far : 0;
}

/* Half a granule is the cost of pushing a block out of the shared ones. */
static bool is_affordable(uint64_t size, uint64_t padding, uint64_t allowance) {
    uint64_t cost = padding_cost(size, padding);
    return cost <= allowance && cost < PACKING_GRANULE / 2;
}

uint32_t padding_for(uint64_t size, uint64_t allowance) {
    if (!size || size > LARGEST_SIZE)
        return 0;
    uint64_t slack = round_up(size, PACKING_STEP) - size;
    bool grows = slack < LEAST_PADDING && is_affordable(size, slack + PACKING_STEP, allowance);
    return (uint32_t)(grows ? slack + PACKING_STEP : slack);
}

bool padding_allows_row(uint64_t width, uint64_t height, uint64_t allowance) {
    if (!width || width > PADDING_LIMIT || !height || height > LARGEST_SIZE / PADDING_LIMIT)
        return false;
    uint64_t pitch = round_up(width, PACKING_STEP);
    return is_affordable(pitch * height, pitch, allowance);
}
