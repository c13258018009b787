#include "shim/device/redzones/padding_size.h"

#include "shim/base/rounding.h"
#include "shim/base/x86_64_sizes.h"

enum {
    LEAST_PADDING = 64,
    FIRST_ALLOWANCE = 64 << 20,
    KEPT_FOR_CHEAP = FIRST_ALLOWANCE - PACKING_GRANULE,
    CHEAP_COST = 2 * HOST_PAGE,
    BYTES_FOR_EACH_SPENT = 64
};

#define LARGEST_SIZE (UINT64_C(1) << 48)

static uint64_t footprint(uint64_t size) {
    if (size > PACKING_GRANULE / 2)
        return round_up_to(size, PACKING_GRANULE);
    return PACKING_GRANULE / (PACKING_GRANULE / round_up_to(size, PACKING_STEP));
}

uint64_t padding_cost(uint64_t size, uint64_t padding) {
    return footprint(size + padding) - footprint(size);
}

uint64_t padding_allowance(uint64_t block_bytes, uint64_t cost_so_far) {
    uint64_t total = FIRST_ALLOWANCE + block_bytes / BYTES_FOR_EACH_SPENT;
    return total > cost_so_far ? total - cost_so_far : 0;
}

/* Half a granule is the cost of pushing a block out of the shared ones. A few dear blocks must not
 * take the redzones of many cheap ones. */
static bool is_affordable(uint64_t size, uint64_t padding, uint64_t allowance) {
    uint64_t cost = padding_cost(size, padding);
    return cost + (cost > CHEAP_COST ? KEPT_FOR_CHEAP : 0) <= allowance &&
           cost < PACKING_GRANULE / 2;
}

/* Pinned buffers of whole pages follow each other on page boundaries, which direct I/O relies on.
 */
uint32_t padding_for(uint64_t size, bool is_pinned, uint64_t allowance) {
    if (!size || size > LARGEST_SIZE)
        return 0;
    uint64_t slack = round_up_to(size, PACKING_STEP) - size;
    uint64_t step = is_pinned && (size + slack) % HOST_PAGE == 0 ? HOST_PAGE : PACKING_STEP;
    bool grows = slack < LEAST_PADDING && is_affordable(size, slack + step, allowance);
    return (uint32_t)(grows ? slack + step : slack);
}

bool padding_allows_row(uint64_t width, uint64_t height, uint64_t allowance) {
    if (!width || width > PADDING_LIMIT || !height || height > LARGEST_SIZE / PADDING_LIMIT)
        return false;
    uint64_t pitch = round_up_to(width, PACKING_STEP);
    return is_affordable(pitch * height, pitch, allowance);
}
