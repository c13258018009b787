#include "shim/state/queues.h"

#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/map.h"
#include "shim/base/x86_64_sizes.h"

#include <stdatomic.h>
#include <string.h>

enum {
    PREFETCHED = 1280
};

static Map by_key = MAP_OF(Queue *);
static Queue *all, *busy;
/* A launch on a busy, full queue changes none of these, so threads can share their cache lines. */
static size_t total_bytes, closed_count;
static atomic_size_t busy_count;

Queue *queue_find(uint64_t key) {
    Queue **slot = map_find(&by_key, key);
    return slot ? *slot : NULL;
}

Queue *queue_open(uint64_t key) {
    Queue *queue = heap_allocate(sizeof *queue);
    Queue **slot = queue ? map_put(&by_key, key) : NULL;
    if (!slot) {
        heap_release(queue, sizeof *queue);
        return NULL;
    }
    *queue = (Queue){.key = key, .next = all};
    total_bytes += sizeof *queue;
    return *slot = all = queue;
}

void queue_close(Queue *queue) {
    map_remove(&by_key, queue->key);
    closed_count += queue->key != 0;
    queue->key = 0;
}

Queue *queues_first(void) {
    return all;
}

static void forget_idle_queues(void) {
    for (Queue **link = &busy, *queue; (queue = *link);) {
        queue->is_listed_busy = queue->is_busy;
        if (queue->is_listed_busy)
            link = &queue->next_busy;
        else
            *link = queue->next_busy;
    }
}

Queue *queues_first_busy(void) {
    forget_idle_queues();
    return busy;
}

bool queues_are_busy(void) {
    return busy_count;
}

/* The lock is held, so this need not be one atomic step. */
static void recount(Queue *queue) {
    bool is_busy = queue->unfinished || queue->lost;
    if (is_busy == queue->is_busy)
        return;
    queue->is_busy = is_busy;
    atomic_store_explicit(&busy_count, busy_count + (is_busy ? 1 : -1), memory_order_relaxed);
}

static void unlink_entry(Queue *queue, JournalEntry *previous, JournalEntry *entry) {
    *(previous ? &previous->next : &queue->oldest) = entry->next;
    if (queue->newest == entry)
        queue->newest = previous;
    else if (previous)
        entry->next->previous = previous;
    if (queue->unfinished == entry)
        queue->unfinished = entry->next;
    queue->count--;
    if (entry->graph)
        work_list_release(entry->graph);
}

static void release(JournalEntry *entry) {
    heap_release(entry, entry->capacity);
}

/* For an entry that has left its queue. */
static void discard(JournalEntry *entry) {
    if (!entry)
        return;
    total_bytes -= entry->weight;
    release(entry);
}

static HOT JournalEntry *take_oldest(Queue *queue) {
    JournalEntry *previous = NULL;
    JournalEntry *entry = queue->oldest;
    for (; entry && !entry->accepted; entry = entry->next)
        previous = entry;
    if (!entry)
        return NULL;
    if (!entry_is_finished(entry)) {
        queue->lost++;
        if (queue->lost_clock < entry->accepted)
            queue->lost_clock = entry->accepted;
    }
    unlink_entry(queue, previous, entry);
    return entry;
}

/* The oldest entry is reused next, and has long since left the cache. Its first line was asked for
 * a launch earlier, so that its size can be read here at no cost. */
static void prefetch_for_reuse(const JournalEntry *oldest) {
    size_t used = oldest->capacity;
    for (size_t at = CACHE_LINE; at < used && at < PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const char *)oldest + at, 1);
    __builtin_prefetch(oldest->next, 1);
}

/* Few sizes, so that the heap can reuse them. */
static size_t capacity_for(size_t argument_size) {
    size_t room = 64;
    while (room < argument_size)
        room *= 2;
    return sizeof(JournalEntry) + room;
}

/* A graph that is too large for the journal must not push out all else. */
static size_t take_cost(WorkList *graph) {
    size_t cost = graph->unpaid_bytes;
    graph->unpaid_bytes = 0;
    return cost < JOURNAL_BYTE_LIMIT / 4 ? cost : JOURNAL_BYTE_LIMIT / 4;
}

static OUT_OF_LINE JournalEntry *replace(JournalEntry *entry, size_t capacity) {
    discard(entry);
    return heap_allocate(capacity);
}

HOT JournalEntry *queue_append(Queue *queue, const Work *work, WorkList *graph) {
    size_t capacity = capacity_for(work->argument_size);
    JournalEntry *entry = queue->count >= JOURNAL_STREAM_LIMIT ? take_oldest(queue) : NULL;
    if (!entry || entry->capacity != capacity)
        entry = replace(entry, capacity);
    if (!entry)
        return NULL;
    entry->next = NULL;
    entry->queue = queue;
    atomic_store_explicit(&entry->accepted, 0, memory_order_relaxed);
    entry->graph = graph ? work_list_share(graph) : NULL;
    entry->capacity = capacity;
    size_t weight = capacity + (graph ? take_cost(graph) : 0);
    if (weight != entry->weight)
        total_bytes += weight - entry->weight;
    entry->weight = weight;
    entry->work = *work;
    entry->work.context = queue->context;
    entry->work.arguments = entry->arguments;
    if (work->argument_size)
        memcpy(entry->arguments, work->arguments, work->argument_size);

    if (queue->newest && !queue->newest->accepted)
        queue->is_shuffled = true;
    entry->previous = queue->newest;
    *(queue->newest ? &queue->newest->next : &queue->oldest) = entry;
    queue->newest = entry;
    if (!queue->unfinished)
        queue->unfinished = entry;
    if (!queue->is_listed_busy) {
        queue->is_listed_busy = true;
        queue->next_busy = busy;
        busy = queue;
    }
    queue->count++;
    recount(queue);
    if (queue->count >= JOURNAL_STREAM_LIMIT)
        prefetch_for_reuse(queue->oldest);
    return entry;
}

void queue_withdraw(JournalEntry *entry) {
    if (entry->queue) {
        unlink_entry(entry->queue, entry == entry->queue->oldest ? NULL : entry->previous, entry);
        total_bytes -= entry->weight;
        recount(entry->queue);
    }
    release(entry);
}

static bool was_accepted_by(const JournalEntry *entry, uint64_t clock) {
    uint64_t accepted = entry ? entry->accepted : 0;
    return accepted && accepted <= clock;
}

/* A walk is slow when the entries lie in other cores' caches, so the newest speaks for all. */
void queue_finish(Queue *queue, uint64_t clock) {
    if (queue->lost_clock <= clock)
        queue->lost = 0;
    if (queue->unfinished && !queue->is_shuffled && was_accepted_by(queue->newest, clock))
        queue->unfinished = queue->newest;
    while (was_accepted_by(queue->unfinished, clock)) {
        queue->finished_serial = queue->unfinished->work.serial;
        queue->unfinished = queue->unfinished->next;
    }
    if (!queue->unfinished)
        queue->is_shuffled = false;
    recount(queue);
}

void queue_clear(Queue *queue) {
    for (JournalEntry *entry; (entry = queue->oldest);) {
        unlink_entry(queue, NULL, entry);
        total_bytes -= entry->weight;
        entry->queue = NULL;
        if (entry->accepted)
            release(entry);
    }
    queue_finish(queue, UINT64_MAX);
    queue_close(queue);
}

static COLD void drop_empty_queues(void) {
    for (Queue *queue = all; queue; queue = queue->next)
        if (!queue->count)
            queue_clear(queue);
    forget_idle_queues();
    for (Queue **link = &all, *queue; (queue = *link);) {
        if (queue->count) {
            link = &queue->next;
            continue;
        }
        *link = queue->next;
        total_bytes -= sizeof *queue;
        closed_count--;
        heap_release(queue, sizeof *queue);
    }
}

/* Finished work goes first, and then the old end of the longest queues. A quarter is freed at once,
 * so that the walk is rare. */
static COLD void trim(void) {
    static const size_t goal = (size_t)JOURNAL_BYTE_LIMIT / 4 * 3;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t kept = JOURNAL_STREAM_LIMIT; kept && total_bytes > goal;) {
            kept /= 2;
            for (Queue *queue = all; queue; queue = queue->next)
                for (size_t n = queue->count;
                     n > kept && total_bytes > goal && (pass || entry_is_finished(queue->oldest));
                     n--)
                    discard(take_oldest(queue));
        }
    }
}

/* The list has the newest first. Idle ones do not crowd out those with unfinished work. */
static COLD void drop_closed_queues(void) {
    size_t busy_ones = 0;
    size_t others = 0;
    for (Queue *queue = all; queue; queue = queue->next)
        if (!queue->key && (queue->unfinished ? ++busy_ones : ++others) > JOURNAL_CLOSED_LIMIT)
            queue_clear(queue);
}

HOT void queues_tidy(void) {
    if (closed_count > (size_t)4 * JOURNAL_CLOSED_LIMIT)
        drop_closed_queues();
    else if (total_bytes > JOURNAL_BYTE_LIMIT)
        trim();
    else
        return;
    drop_empty_queues();
}

void queues_abandon(void) {
    by_key = (Map)MAP_OF(Queue *);
    all = busy = NULL;
    total_bytes = closed_count = 0;
    busy_count = 0;
}
