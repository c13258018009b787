/* Finds in the journal the launch that has asked a question, or all that may have. */
#ifndef CUDACHECK_SHIM_CHECKS_DEEP_ASKER_H
#define CUDACHECK_SHIM_CHECKS_DEEP_ASKER_H

#include "shim/checks/deep/site.h"
#include "shim/checks/suspects.h"
#include "shim/state/holders.h"

/* How well a launch fits. Each implies those before it. */
typedef enum {
    FIT_NONE,
    FIT_RUNNING,
    FIT_ALIKE, /* in module, sizes and arguments */
    FIT_NAMED
} Fit;

typedef struct {
    DeepQuestion question;
    DeviceSite site;
    uint64_t context; /* 0 when no launch of the asking one is alike */
    Fit fit;          /* the best that there is; the rest is of the launches that have it */
    Moment moment;
    uint64_t last_serial, last_block; /* of the newest */
    bool all_got_origin, any_got_origin;
    bool crosses_blocks;
} Asker;

void asker_find(Asker *asker, const DeepQuestion *question, uint64_t context);

/* Whether it may be a pool's own kernel, which is given the whole of `arena`. */
bool asker_spans(const Asker *asker, const Allocation *arena);

/* Those to blame; NULL when memory has run out. */
Suspects *asker_suspects(const Asker *asker);

bool asker_has_finished(const Asker *asker);

#endif
