#include "shim/state/block.h"

static _Atomic uint64_t last_serial, epoch;

uint64_t allocations_last_serial(void) {
    return last_serial;
}

uint64_t allocations_epoch(void) {
    return epoch;
}

uint64_t allocations_next_serial(void) {
    return ++last_serial;
}

uint64_t allocations_next_epoch(void) {
    return ++epoch;
}
