/* What a launch's arguments say about a fault. */
#ifndef CUDACHECK_SHIM_CHECKS_LAUNCH_EVIDENCE_H
#define CUDACHECK_SHIM_CHECKS_LAUNCH_EVIDENCE_H

#include "shim/checks/finding.h"
#include "shim/state/journal.h"

/* Asks the helper for the types of unfinished kernels that were given a zero, so that
 * launch_suspicion can tell a null pointer from a count. Call with no lock held. */
void launch_suspicion_prepare(uint64_t context);

/* 0 when the arguments look right; higher for a null, host or freed pointer in or behind them. May
 * be called from a WorkVisitor: it then makes do with the types that are known. */
unsigned launch_suspicion(const Work *work);

/* Adds a detail for each pointer among the arguments, and cites each buffer and each copy that
 * carried a host pointer into one. It asks the helper for their types: so pass it a work_copy,
 * with no lock held that comes after LOCK_HELPER. */
void describe_arguments(Finding *finding, const Work *work);

#endif
