#include "shim/device/guard.h"

bool guard_perform(Call *call, Forward *forward, uint32_t *status) {
    (void)call, (void)forward, (void)status;
    return false;
}
