/* The journal's storage: a queue of entries for each stream. Hold LOCK_JOURNAL. */
#ifndef CUDACHECK_SHIM_STATE_QUEUES_H
#define CUDACHECK_SHIM_STATE_QUEUES_H

#include "shim/state/journal_limits.h"
#include "shim/state/work.h"

typedef struct JournalEntry JournalEntry;
typedef struct Queue Queue;

struct JournalEntry {
    JournalEntry *next;
    JournalEntry *previous; /* stale in the oldest */
    Queue *queue; /* NULL once a reset has left the entry to the thread that is forwarding it */
    /* The clock when its call returned. While it is 0, that call holds the entry. */
    _Atomic uint64_t accepted;
    WorkList *graph;
    size_t capacity, weight;
    Work work; /* its `finished` is not kept: see entry_is_finished */
    uint8_t arguments[];
};

struct Queue {
    Queue *next, *next_busy;
    uint64_t key;
    uint64_t context;
    int device;
    bool is_blocking; /* the legacy stream waits for it */
    bool is_busy;     /* some work is unfinished, or was when it was dropped */
    bool is_listed_busy;
    bool is_shuffled; /* calls have overlapped, so unfinished work may be accepted in any order */
    JournalEntry *oldest, *newest;
    JournalEntry *unfinished; /* the oldest such; all after it are too */
    uint64_t finished_serial;
    size_t count;
    uint64_t lost,
        lost_clock; /* how many were dropped unfinished, and when the last was accepted */
};

static inline bool entry_is_finished(const JournalEntry *entry) {
    return entry->work.serial <= entry->queue->finished_serial;
}

Queue *queue_find(uint64_t key);
Queue *queue_open(uint64_t key);
void queue_close(Queue *queue);

/* The first of all queues, and of a list that holds at least those with unfinished work. */
Queue *queues_first(void);
Queue *queues_first_busy(void);
bool queues_are_busy(void); /* needs no lock */

/* Makes room by dropping the oldest. NULL when memory has run out. */
JournalEntry *queue_append(Queue *queue, const Work *work, WorkList *graph);
void queue_withdraw(JournalEntry *entry);
void queue_finish(Queue *queue, uint64_t clock);
void queue_clear(Queue *queue);

/* Call after any of those, when no Queue is in hand: an empty one may go. */
void queues_tidy(void);

/* For the child of a fork, which cannot use its parent's GPU work. */
void queues_abandon(void);

#endif
