/* Writes the one report of a fault or a hang. Call with no lock held. */
#ifndef CUDACHECK_SHIM_EMIT_FAULT_REPORT_H
#define CUDACHECK_SHIM_EMIT_FAULT_REPORT_H

#include "shim/checks/faults.h"

#include <signal.h>

/* What a user, a watchdog or a job's launcher ends a process with, and the crashes but SIGSEGV,
 * which has a handler of its own. The list ends with 0. */
#define ENDING_SIGNALS                                                                             \
    ((const int[]){SIGTERM, SIGABRT, SIGINT, SIGHUP, SIGQUIT, SIGALRM, SIGFPE, SIGBUS, SIGILL, 0})

/* Returns whether this was the fault's first sight, and its report is written; when another thread
 * is writing it, waits for that. `in_haste` does without a dump that is not whole yet. ON_ERROR
 * applies, so it may not return. */
bool report_fault(GpuFault fault, bool in_haste);

/* One line of what the journal knows, for a process that may be killed before the report. */
void announce_fault(uint64_t context);

void report_hang(const Wait *wait, int device);

#endif
