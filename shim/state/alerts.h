/* What takes every call off the short path for a while. */
#ifndef CUDACHECK_SHIM_STATE_ALERTS_H
#define CUDACHECK_SHIM_STATE_ALERTS_H

#include <stdbool.h>

typedef enum {
    ALERT_PENDING = 1,    /* findings wait to be printed */
    ALERT_FAULT = 2,      /* a core dump may have changed a status */
    ALERT_PROFILE = 4,    /* each call is timed */
    ALERT_LOST_TRACK = 8, /* the tables are wrong for good, so nothing is checked or reported */
} Alert;

void alert_raise(Alert alert);
void alert_clear(Alert alert);
bool alert_is_raised(Alert alert);
bool alerts_any(void);

#endif
