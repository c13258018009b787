#include "shim/state/journal.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/state/handles.h"
#include "shim/state/queues.h"

#include <pthread.h>
#include <stdatomic.h>

/* Each launch writes the serials and reads the clock, so they are on cache lines of their own. */
static struct {
    _Alignas(CACHE_LINE) uint64_t last_serial;
    _Atomic uint64_t last_launch;
    _Alignas(CACHE_LINE) _Atomic uint64_t now; /* moves on for each mark */
} order = {.now = 1};

/* Each context has its own default streams, whose handles are the same everywhere. */
static uint64_t key_of(uint64_t context, uint64_t stream) {
    static _Atomic uint64_t threads;
    static _Thread_local uint64_t thread;
    if (stream > STREAM_PER_THREAD)
        return stream;
    if (stream == STREAM_PER_THREAD && !thread)
        thread = ++threads;
    return hash_mix(context, stream == STREAM_PER_THREAD ? thread : 0) | 1;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, queues_abandon);
}

/* Drops the lock for a while, since the driver must not be called under it. */
static COLD Queue *open_queue(uint64_t key, const Work *work) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    lock_drop(LOCK_JOURNAL);
    pthread_once(&once, watch_forks);
    bool is_default = work->stream <= STREAM_PER_THREAD;
    Handle stream = {.is_blocking = is_default, .context = is_default ? work->context : 0};
    if (is_default || !handle_find(work->stream, API_STREAM, &stream) || !stream.context) {
        stream.context = stream.context ? stream.context : driver_current_context();
        stream.device = (int16_t)driver_current_device();
    }
    lock_take(LOCK_JOURNAL);
    Queue *queue = queue_find(key);
    if (queue)
        return queue;
    queue = queue_open(key);
    if (queue) {
        queue->context = stream.context;
        queue->device = stream.device;
        queue->is_blocking = stream.is_blocking;
    }
    return queue;
}

HOT JournalEntry *journal_add(const Work *work, WorkList *graph) {
    uint64_t key = key_of(work->context, work->stream);
    lock_take(LOCK_JOURNAL);
    Queue *queue = queue_find(key);
    if (!queue)
        queue = open_queue(key, work);
    JournalEntry *entry = queue ? queue_append(queue, work, graph) : NULL;
    if (entry) {
        entry->work.serial = ++order.last_serial;
        if (work->kernel)
            atomic_store_explicit(&order.last_launch, entry->work.serial, memory_order_release);
    }
    for (size_t i = 0; graph && work->report && i < graph->count; i++)
        if (graph->kernels[i]->is_blamed)
            graph->kernels[i]->report = work->report;
    queues_tidy();
    lock_drop(LOCK_JOURNAL);
    return entry;
}

HOT void journal_accept(JournalEntry *entry, bool met_fault) {
    if (entry && met_fault) {
        lock_take(LOCK_JOURNAL);
        entry->work.met_fault = true;
        lock_drop(LOCK_JOURNAL);
    }
    if (entry)
        atomic_store_explicit(&entry->accepted, order.now, memory_order_release);
}

COLD void journal_withdraw(JournalEntry *entry) {
    if (!entry)
        return;
    lock_take(LOCK_JOURNAL);
    queue_withdraw(entry);
    lock_drop(LOCK_JOURNAL);
}

JournalMark journal_mark(uint64_t context, uint64_t stream) {
    return (JournalMark){.context = context,
                         .queue = stream ? key_of(context, stream) : 0,
                         .clock = order.now++,
                         .with_blocking_streams = stream == STREAM_LEGACY};
}

void journal_finish(const JournalMark *mark) {
    if (!queues_are_busy())
        return;
    lock_take(LOCK_JOURNAL);
    Queue *queue = mark->queue ? queue_find(mark->queue) : NULL;
    if (queue)
        queue_finish(queue, mark->clock);
    if (!mark->queue || mark->with_blocking_streams)
        for (queue = queues_first_busy(); queue; queue = queue->next_busy)
            if (queue->context == mark->context && (!mark->queue || queue->is_blocking))
                queue_finish(queue, mark->clock);
    lock_drop(LOCK_JOURNAL);
}

void journal_close_stream(uint64_t stream) {
    lock_take(LOCK_JOURNAL);
    Queue *queue = queue_find(stream);
    if (queue)
        queue_close(queue);
    queues_tidy();
    lock_drop(LOCK_JOURNAL);
}

void journal_reset(const Teardown *teardown) {
    lock_take(LOCK_JOURNAL);
    for (Queue *queue = queues_first(); queue; queue = queue->next)
        if (teardown_takes(teardown, queue->context, queue->device))
            queue_clear(queue);
    lock_drop(LOCK_JOURNAL);
}

static bool visit_entry(JournalEntry *entry, WorkVisitor *visit, void *state) {
    entry->work.finished = entry_is_finished(entry);
    if (!entry->graph || !entry->graph->count)
        return visit(&entry->work, state);
    for (size_t i = 0; i < entry->graph->count; i++) {
        Work work = *entry->graph->kernels[i];
        work.serial = entry->work.serial;
        work.context = entry->work.context;
        work.stream = entry->work.stream;
        work.function = entry->work.function;
        work.replay = entry->work.replay;
        work.finished = entry->work.finished;
        work.met_fault = entry->work.met_fault;
        work.newest_block = entry->work.newest_block;
        work.epoch = entry->work.epoch;
        work.stack = work.stack ? work.stack : work.replay;
        if (!visit(&work, state))
            return false;
    }
    return true;
}

typedef struct {
    const JournalEntry *first, *last;
} Replays;

static Replays *replays_like(Map *replays, const JournalEntry *entry) {
    uint64_t site = (uint64_t)entry->work.replay << 1 | entry_is_finished(entry);
    return entry->graph ? map_put(replays, hash_mix((uint64_t)entry->graph, site) | 1) : NULL;
}

static bool visit_from(JournalEntry *first, WorkVisitor *visit, void *state) {
    Map replays = MAP_OF(Replays);
    for (const JournalEntry *entry = first; entry; entry = entry->next) {
        Replays *alike = replays_like(&replays, entry);
        if (alike)
            *alike = (Replays){alike->first ? alike->first : entry, entry};
    }
    bool goes_on = true;
    for (JournalEntry *entry = first; entry && goes_on; entry = entry->next) {
        const Replays *alike = replays_like(&replays, entry);
        if (!alike || alike->first == entry || alike->last == entry)
            goes_on = visit_entry(entry, visit, state);
    }
    map_clear(&replays);
    return goes_on;
}

uint64_t journal_visit(uint64_t context, WorkVisitor *visit, void *state) {
    uint64_t lost = 0;
    bool goes_on = true;
    lock_take(LOCK_JOURNAL);
    for (const Queue *queue = queues_first(); queue; queue = queue->next) {
        if (context && queue->context != context)
            continue;
        lost += queue->lost;
        goes_on = goes_on && visit_from(queue->oldest, visit, state);
    }
    lock_drop(LOCK_JOURNAL);
    return lost;
}

static JournalEntry *first_recent(const Queue *queue, uint64_t serial) {
    JournalEntry *first = queue->unfinished;
    while (first != queue->oldest) {
        JournalEntry *previous = first ? first->previous : queue->newest;
        if (previous->work.serial <= serial)
            break;
        first = previous;
    }
    return first;
}

void journal_visit_recent(uint64_t serial, WorkVisitor *visit, void *state) {
    lock_take(LOCK_JOURNAL);
    const Queue *queue = queues_first();
    while (queue && visit_from(first_recent(queue, serial), visit, state))
        queue = queue->next;
    lock_drop(LOCK_JOURNAL);
}

unsigned journal_busy_besides(uint64_t context, uint64_t stream) {
    uint64_t own = stream ? key_of(context, stream) : 0;
    uint64_t legacy = key_of(context, STREAM_LEGACY);
    unsigned kinds = 0;
    lock_take(LOCK_JOURNAL);
    for (const Queue *queue = queues_first_busy(); queue; queue = queue->next_busy) {
        unsigned kind = queue->is_blocking ? BUSY_BLOCKING : BUSY_APART;
        if (queue->context == context && (!own || queue->key != own))
            kinds |= queue->key == legacy ? BUSY_LEGACY : kind;
    }
    lock_drop(LOCK_JOURNAL);
    return kinds;
}

uint64_t journal_last_launch(void) {
    return order.last_launch;
}

bool journal_has_unfinished(void) {
    return queues_are_busy();
}
