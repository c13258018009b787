/* The recent launches and async copies of each stream. Thread-safe, and bounded. */
#ifndef CUDACHECK_SHIM_STATE_JOURNAL_H
#define CUDACHECK_SHIM_STATE_JOURNAL_H

#include "shim/state/contexts.h"
#include "shim/state/journal_limits.h"
#include "shim/state/work.h"

/* Runs under the journal's lock, with a `work` that lasts only that long; work_copy keeps it. False
 * ends the walk. */
typedef bool WorkVisitor(const Work *work, void *state);

/* Visits each stream's work, oldest first; `context` 0 means all. Returns how many unfinished
 * entries have been overwritten. Of the replays of one graph from one site, it gives the first and
 * the last that are finished, and that are not. A replay with no known kernel is a nameless one. */
uint64_t journal_visit(uint64_t context, WorkVisitor *visit, void *state);

/* The same for only the work that is unfinished or newer than `serial`, in all contexts. */
void journal_visit_recent(uint64_t serial, WorkVisitor *visit, void *state);

/* The serial of the newest kernel launch or replay; 0 before the first. Takes no lock. */
uint64_t journal_last_launch(void);

/* Whether any work is not known to have ended. Safe in a signal handler. */
bool journal_has_unfinished(void);

enum {
    BUSY_LEGACY = 1,
    BUSY_BLOCKING = 2, /* a stream that takes turns with the legacy one */
    BUSY_APART = 4
};

/* The kinds of a context's streams that have unfinished work, leaving out `stream` unless it is 0.
 */
unsigned journal_busy_besides(uint64_t context, uint64_t stream);

/* The rest is for keeping it. */

typedef struct JournalEntry JournalEntry;

/* Call before the work is forwarded, and then one of the next two on the result, which may be NULL.
 * `graph` is NULL but for a replay. `work->context` matters only for a default stream. */
JournalEntry *journal_add(const Work *work, WorkList *graph);
void journal_accept(JournalEntry *entry, bool met_fault);
void journal_withdraw(JournalEntry *entry);

/* All that had been accepted by some moment, on one stream or, if `queue` is 0, in a context. */
typedef struct {
    uint64_t context;
    uint64_t queue;
    uint64_t clock;
    bool with_blocking_streams;
} JournalMark;

/* As of now; `stream` 0 means the whole context. Takes no lock. */
JournalMark journal_mark(uint64_t context, uint64_t stream);
void journal_finish(const JournalMark *mark);

/* Its work stays, apart from that of a later stream with the same handle. */
void journal_close_stream(uint64_t stream);

void journal_reset(const Teardown *teardown);

#endif
