/* The recent launches and async copies of each stream. Thread-safe, and bounded. */
#ifndef CUDACHECK_SHIM_STATE_JOURNAL_H
#define CUDACHECK_SHIM_STATE_JOURNAL_H

#include "shim/api/call.h"

typedef struct Signature Signature;

/* One launch, one kernel of a graph's replay, or one copy. */
typedef struct {
    uint64_t serial; /* the order over all streams; the kernels of one replay share it */
    uint64_t context;
    uint64_t stream;
    const ApiFunction *function; /* the root call that queued it */
    const char *kernel;          /* lasting; NULL for a copy, empty when the name is not known */
    uint32_t grid[3], block[3];
    StackId stack;   /* where it was launched, captured or added as a node */
    StackId replay;  /* where its graph was launched, or 0 */
    unsigned report; /* the error that was reported about it, or 0 */
    bool finished;   /* a wait has shown that it ended well */
    const Signature *signature;
    const uint8_t *arguments; /* as the kernel sees them, from its first parameter on */
    size_t argument_size;     /* what was kept, which may be less than all */
} Work;

/* Runs under the journal's lock, with a `work` that lasts only that long. False ends the walk. */
typedef bool WorkVisitor(const Work *work, void *state);

/* Visits each stream's work, oldest first; `context` 0 means all. Returns how many unfinished
 * entries have been overwritten. */
uint64_t journal_visit(uint64_t context, WorkVisitor *visit, void *state);

/* The serial of the newest kernel launch or replay; 0 before the first. Takes no lock. */
uint64_t journal_last_launch(void);

/* Whether any work is not known to have ended. Safe in a signal handler. */
bool journal_has_unfinished(void);

#endif
