/* Talks to `cudacheck helper`, which symbolizes and lays out reports. It is started when first
 * needed. Call with LOCK_REPORTS held. */
#ifndef CUDACHECK_SHIM_EMIT_HELPER_H
#define CUDACHECK_SHIM_EMIT_HELPER_H

#include "shim/base/text.h"

typedef struct {
    uint64_t fingerprint; /* the same for stacks with the same source lines */
    Text location;
    Text text;
} Rendering;

/* False, after one notice, when there is no helper or it could not do it. */
bool helper_render(const Text *request, Rendering *rendering);

/* A child of fork needs a helper of its own. */
void helper_forget(void);

#endif
