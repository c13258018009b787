#include "shim/state/regions.h"

#include <stdatomic.h>

enum {
    REGION_BITS = 30,
    PLACE_COUNT = 4093 /* a prime, since a pair of small ints is a multiple of four regions */
};

static atomic_bool used[PLACE_COUNT];

void regions_add(uint64_t first, uint64_t last) {
    uint64_t region = (first < REGION_MARGIN ? 0 : first - REGION_MARGIN) >> REGION_BITS;
    uint64_t end = (last > UINT64_MAX - REGION_MARGIN ? last : last + REGION_MARGIN) >> REGION_BITS;
    for (int count = 0; region <= end && count < PLACE_COUNT; region++, count++)
        if (!used[region % PLACE_COUNT])
            used[region % PLACE_COUNT] = true;
}

bool regions_may_hold(uint64_t address) {
    return used[(address >> REGION_BITS) % PLACE_COUNT];
}
