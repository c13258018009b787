/* Writes a finding with module+offset frames: as JSON for the helper, and as text for when there is
 * no helper. */
#ifndef CUDACHECK_SHIM_EMIT_RAW_H
#define CUDACHECK_SHIM_EMIT_RAW_H

#include "shim/checks/finding.h"

typedef struct {
    const Finding *finding;
    const Call *call; /* a root call, or NULL */
    StackId stack;
    unsigned number;
    uint64_t caller; /* the one frame to show, when there was no memory for the stack */
} Report;

/* Leaves the record open, for more members. */
void raw_json(Text *json, const Report *report);

void raw_text(Text *text, const Report *report);

#endif
