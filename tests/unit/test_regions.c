/* The filter never hides a range that was added, and does hide most other numbers. */
#include "shim/state/regions.h"
#include "tests/unit/unit.h"

static const uint64_t GIGABYTE = 1 << 30;

static void add_and_check(uint64_t first, uint64_t last) {
    regions_add(first, last);
    CHECK(regions_may_hold(first) && regions_may_hold(last));
    CHECK(regions_may_hold(first + (last - first) / 2));
    CHECK(first < REGION_MARGIN || regions_may_hold(first - REGION_MARGIN));
    CHECK(last > UINT64_MAX - REGION_MARGIN || regions_may_hold(last + REGION_MARGIN));
}

int main(void) {
    add_and_check(0x7f0000000000, 0x7f0000000000 + GIGABYTE - 1);
    CHECK(!regions_may_hold(1 << 20) && !regions_may_hold(0x55d1c2a04eb0));
    add_and_check(0, 1);
    add_and_check(UINT64_MAX - 1, UINT64_MAX);
    for (int i = 0; i < 100; i++) {
        uint64_t first = random_below(1 << 17) * GIGABYTE;
        add_and_check(first, first + random_below(8) * GIGABYTE);
    }
    add_and_check(0, UINT64_MAX);
    return 0;
}
