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
static size_t total_bytes, closed_count;
static atomic_size_t unfinished_count; /* the lost ones included */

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
        queue->is_listed_busy = queue->unfinished || queue->lost;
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
    return unfinished_count;
}

/* The lock is held, so this need not be one atomic step. */
static void count_unfinished(int64_t change) {
    atomic_store_explicit(&unfinished_count, unfinished_count + change, memory_order_relaxed);
}

static void unlink_entry(Queue *queue, JournalEntry *previous, JournalEntry *entry) {
    *(previous ? &previous->next : &queue->oldest) = entry->next;
    if (queue->newest == entry)
        queue->newest = previous;
    if (queue->unfinished == entry)
        queue->unfinished = entry->next;
    queue->count--;
    total_bytes -= entry->weight;
    if (entry->graph)
        work_list_release(entry->graph);
}

static void release(JournalEntry *entry) {
    if (entry)
        heap_release(entry, entry->capacity);
}

static HOT JournalEntry *take_oldest(Queue *queue) {
    JournalEntry *previous = NULL;
    JournalEntry *entry = queue->oldest;
    for (; entry && !entry->accepted; entry = entry->next)
        previous = entry;
    if (!entry)
        return NULL;
    if (!entry->work.finished) {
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
    release(entry);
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
    entry->weight = capacity + (graph ? take_cost(graph) : 0);
    entry->work = *work;
    entry->work.context = queue->context;
    entry->work.arguments = entry->arguments;
    if (work->argument_size)
        memcpy(entry->arguments, work->arguments, work->argument_size);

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
    count_unfinished(1);
    total_bytes += entry->weight;
    if (queue->count >= JOURNAL_STREAM_LIMIT)
        prefetch_for_reuse(queue->oldest);
    return entry;
}

void queue_withdraw(JournalEntry *entry) {
    if (entry->queue) {
        JournalEntry *previous = NULL;
        for (JournalEntry *other = entry->queue->oldest; other != entry; other = other->next)
            previous = other;
        unlink_entry(entry->queue, previous, entry);
        count_unfinished(-1);
    }
    release(entry);
}

void queue_finish(Queue *queue, uint64_t clock) {
    if (queue->lost_clock <= clock) {
        count_unfinished(-(int64_t)queue->lost);
        queue->lost = 0;
    }
    for (JournalEntry *entry; (entry = queue->unfinished); queue->unfinished = entry->next) {
        if (!entry->accepted || entry->accepted > clock)
            return;
        entry->work.finished = true;
        count_unfinished(-1);
    }
}

void queue_clear(Queue *queue) {
    for (JournalEntry *entry; (entry = queue->oldest);) {
        count_unfinished(entry->work.finished ? 0 : -1);
        unlink_entry(queue, NULL, entry);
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
                     n > kept && total_bytes > goal && (pass || queue->oldest->work.finished); n--)
                    release(take_oldest(queue));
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
    unfinished_count = 0;
}
