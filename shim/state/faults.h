/* Which devices this process has lost to a fault. A fault takes every context on its device, and
 * makes one report. A device of -1 is one that is not known, and stands for all. */
#ifndef CUDACHECK_SHIM_STATE_FAULTS_H
#define CUDACHECK_SHIM_STATE_FAULTS_H

#include <stdbool.h>

/* True for the first caller, who is to write the report and then call fault_report_done. */
bool fault_claim(int device);
void fault_report_done(void);

bool fault_is_claimed(int device);

/* Safe in a signal handler. */
bool fault_reports_are_done(void);

/* Whether there has ever been one. */
bool faults_happened(void);

/* The device runs work again, so the next fault is another. */
void fault_forget(int device);

#endif
