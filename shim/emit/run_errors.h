/* What follows an error, and the findings that wait for a safe moment to be printed. */
#ifndef CUDACHECK_SHIM_EMIT_RUN_ERRORS_H
#define CUDACHECK_SHIM_EMIT_RUN_ERRORS_H

#include <stdbool.h>

/* Does what ON_ERROR asks, and may not return. */
void run_after_error(void);

/* Prints the findings of pending.h, and may not return. */
void run_report_pending(void);

/* The same for all the wrong accesses that MODE=deep holds back, ahead of an ending or a fault.
 * `have_ended` says that their kernels are known to have run to their ends. */
void run_report_offences(bool have_ended);

#endif
