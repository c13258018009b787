/* What a launch's arguments say about a fault. Call from a WorkVisitor. */
#ifndef CUDACHECK_SHIM_CHECKS_LAUNCH_EVIDENCE_H
#define CUDACHECK_SHIM_CHECKS_LAUNCH_EVIDENCE_H

#include "shim/checks/finding.h"
#include "shim/state/journal.h"

/* 0 when the arguments look right; higher for a null, host or freed pointer in or behind them. */
unsigned launch_suspicion(const Work *work);

/* Adds a detail for each pointer among the arguments, and cites each buffer and each copy that
 * carried a host pointer into one. */
void describe_arguments(Finding *finding, const Work *work);

#endif
