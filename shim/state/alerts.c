#include "shim/state/alerts.h"

#include "shim/base/hot.h"

#include <stdatomic.h>

static atomic_uint raised;

void alert_raise(Alert alert) {
    atomic_fetch_or(&raised, alert);
}

void alert_clear(Alert alert) {
    atomic_fetch_and(&raised, ~(unsigned)alert);
}

bool alert_is_raised(Alert alert) {
    return raised & alert;
}

HOT bool alerts_any(void) {
    return raised;
}
