/* Explains a call that a stream capture refused. */
#ifndef CUDACHECK_SHIM_CHECKS_CAPTURE_BREAKS_H
#define CUDACHECK_SHIM_CHECKS_CAPTURE_BREAKS_H

#include "shim/checks/finding.h"

/* All the findings of one capture have one cause. */
Finding *explain_capture(const Call *call);

/* For a call that fails on the graph that a broken capture did not give; otherwise NULL. */
Finding *explain_missing_graph(const Call *call);

/* Keeps a failure that stays quiet, in case it has broken the capture. */
void suspect_of_breaking_capture(Call *call);

#endif
