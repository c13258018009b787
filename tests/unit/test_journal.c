/* The journal's bounds, and what a wait does and does not finish. */
#include "shim/state/handles.h"
#include "shim/state/journal.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <sys/wait.h>

enum {
    CONTEXT = 0x1000,
    OTHER_CONTEXT = 0x2000,
    BLOCKING = 0x100,
    NON_BLOCKING = 0x200,
    THREAD_COUNT = 8
};

typedef struct {
    size_t all, unfinished, bytes;
    uint64_t lost;
} Counts;

static bool count_work(const Work *work, void *state) {
    Counts *counts = state;
    counts->all++;
    counts->unfinished += !work->finished;
    counts->bytes += work->argument_size;
    return true;
}

static Counts count(void) {
    Counts counts = {0};
    uint64_t lost = journal_visit(0, count_work, &counts);
    counts.lost = lost;
    CHECK(journal_has_unfinished() == (counts.unfinished || lost));
    return counts;
}

static JournalEntry *begin(uint64_t context, uint64_t stream, size_t size, WorkList *graph) {
    static const uint8_t zeros[ARGUMENT_LIMIT];
    Work work = {.context = context, .stream = stream, .kernel = "k", .arguments = zeros};
    work.argument_size = size;
    return journal_add(&work, graph);
}

static void launch(uint64_t context, uint64_t stream) {
    journal_accept(begin(context, stream, 8, NULL), false);
}

static void wait_for(uint64_t context, uint64_t stream) {
    JournalMark mark = journal_mark(context, stream);
    journal_finish(&mark);
}

static void reset(void) {
    journal_reset(&(Teardown){.context = CONTEXT});
    journal_reset(&(Teardown){.context = OTHER_CONTEXT});
    CHECK(count().all == 0 && count().lost == 0);
}

static void *launch_on_own_stream(void *times) {
    for (uint64_t i = 0; i < (uint64_t)times; i++) {
        launch(CONTEXT, STREAM_PER_THREAD);
        if (i % 100 == 99)
            wait_for(CONTEXT, STREAM_PER_THREAD);
    }
    return NULL;
}

static void test_reach_of_each_wait(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, launch_on_own_stream, (void *)1);
    pthread_join(thread, NULL);
    launch(CONTEXT, STREAM_PER_THREAD);
    launch(CONTEXT, STREAM_LEGACY);
    launch(CONTEXT, BLOCKING);
    launch(CONTEXT, NON_BLOCKING);
    launch(OTHER_CONTEXT, STREAM_LEGACY);
    wait_for(CONTEXT, STREAM_PER_THREAD);
    CHECK(count().unfinished == 5);
    wait_for(CONTEXT, STREAM_LEGACY);
    CHECK(count().unfinished == 2);
    wait_for(CONTEXT, 0);
    CHECK(count().unfinished == 1 && count().all == 6);
}

static void test_wait_misses_what_came_late(void) {
    launch(CONTEXT, BLOCKING);
    JournalEntry *slow = begin(CONTEXT, BLOCKING, 8, NULL);
    JournalMark mark = journal_mark(CONTEXT, 0);
    journal_accept(slow, false);
    launch(CONTEXT, BLOCKING);
    journal_finish(&mark);
    CHECK(count().unfinished == 2);
    journal_withdraw(begin(CONTEXT, BLOCKING, 8, NULL));
    CHECK(count().all == 3);
}

static void test_wait_misses_what_a_later_call_overtook(void) {
    JournalEntry *slow = begin(CONTEXT, BLOCKING, 8, NULL);
    launch(CONTEXT, BLOCKING);
    launch(CONTEXT, BLOCKING);
    JournalMark mark = journal_mark(CONTEXT, 0);
    journal_accept(slow, false);
    journal_finish(&mark);
    CHECK(count().unfinished == 3);
}

typedef struct {
    uint64_t since, sum;
    bool selects;
} Recent;

static bool add_recent(const Work *work, void *state) {
    Recent *recent = state;
    if (!recent->selects || !work->finished || work->serial > recent->since)
        recent->sum += work->serial * work->serial;
    return true;
}

static void test_recent_work_is_the_end_of_all(void) {
    JournalEntry *open = NULL;
    for (int i = 0; i < 6 * JOURNAL_STREAM_LIMIT; i++) {
        uint64_t stream = random_below(2) ? BLOCKING : NON_BLOCKING;
        launch(CONTEXT, stream);
        if (random_below(10))
            continue;
        if (random_below(2))
            journal_withdraw(open);
        else
            journal_accept(open, false);
        if (!random_below(4))
            wait_for(CONTEXT, stream);
        open = begin(CONTEXT, stream, 8, NULL);
        Recent found = {.since = journal_last_launch() - random_below(journal_last_launch() + 1)};
        Recent expected = {.since = found.since, .selects = true};
        journal_visit_recent(found.since, add_recent, &found);
        journal_visit(0, add_recent, &expected);
        CHECK(found.sum == expected.sum);
    }
    journal_accept(open, false);
}

static void test_handle_used_again(void) {
    launch(CONTEXT, BLOCKING);
    journal_close_stream(BLOCKING);
    launch(CONTEXT, BLOCKING);
    wait_for(CONTEXT, BLOCKING);
    CHECK(count().unfinished == 1);
}

static void test_destroyed_streams_are_bounded(void) {
    for (int i = 0; i < 20 * JOURNAL_CLOSED_LIMIT; i++) {
        launch(CONTEXT, NON_BLOCKING);
        journal_close_stream(NON_BLOCKING);
    }
    CHECK(count().all >= JOURNAL_CLOSED_LIMIT && count().all <= 4UL * JOURNAL_CLOSED_LIMIT);
}

static void test_one_stream_is_bounded(void) {
    JournalEntry *stuck = begin(CONTEXT, BLOCKING, 8, NULL);
    for (int i = 1; i < 3 * JOURNAL_STREAM_LIMIT; i++)
        launch(CONTEXT, BLOCKING);
    CHECK(count().all == JOURNAL_STREAM_LIMIT && count().lost == 2UL * JOURNAL_STREAM_LIMIT);
    journal_accept(stuck, false);
    wait_for(CONTEXT, BLOCKING);
    CHECK(!journal_has_unfinished());
}

static void test_all_streams_are_bounded(void) {
    launch(CONTEXT, NON_BLOCKING);
    for (int i = 0; i < 20000; i++) {
        journal_accept(begin(CONTEXT, BLOCKING, random_below(ARGUMENT_LIMIT), NULL), false);
        if (i % 2)
            wait_for(CONTEXT, BLOCKING);
        if (i % 2 && !random_below(20))
            journal_close_stream(BLOCKING);
    }
    Counts counts = count();
    CHECK(counts.bytes < JOURNAL_BYTE_LIMIT && counts.unfinished == 1 && !counts.lost);
}

static void test_replays(void) {
    WorkList *graph = work_list_new(3);
    Work *kernel = work_copy(&(Work){.kernel = "k"});
    for (int i = 0; i < 3; i++)
        work_list_add(graph, kernel);
    work_release(kernel);
    for (int i = 0; i < 100; i++)
        journal_accept(begin(CONTEXT, BLOCKING, 0, graph), false);
    work_list_release(graph);
    CHECK(count().unfinished == 6);
}

static void test_huge_graph_leaves_room(void) {
    static const uint8_t zeros[ARGUMENT_LIMIT];
    size_t size = 2 * JOURNAL_BYTE_LIMIT / ARGUMENT_LIMIT;
    WorkList *graph = work_list_new(size);
    Work *kernel =
        work_copy(&(Work){.kernel = "k", .arguments = zeros, .argument_size = sizeof zeros});
    for (size_t i = 0; i < size; i++)
        work_list_add(graph, kernel);
    work_release(kernel);
    journal_accept(begin(CONTEXT, BLOCKING, 0, graph), false);
    work_list_release(graph);
    for (int i = 0; i < 100; i++)
        launch(CONTEXT, NON_BLOCKING);
    CHECK(count().unfinished == size + 100);
}

static void test_threads_and_fork(void) {
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_create(&threads[i], NULL, launch_on_own_stream, (void *)5001);
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    CHECK(count().unfinished == THREAD_COUNT);
    int status;
    if (!fork())
        _exit(count().all != 0);
    CHECK(wait(&status) > 0 && status == 0);
}

int main(void) {
    static void (*const tests[])(void) = {test_reach_of_each_wait,
                                          test_wait_misses_what_came_late,
                                          test_handle_used_again,
                                          test_one_stream_is_bounded,
                                          test_all_streams_are_bounded,
                                          test_replays,
                                          test_threads_and_fork,
                                          test_destroyed_streams_are_bounded,
                                          test_huge_graph_leaves_room,
                                          test_wait_misses_what_a_later_call_overtook,
                                          test_recent_work_is_the_end_of_all};
    handles_add(BLOCKING, &(Handle){.context = CONTEXT, .kind = API_STREAM, .is_blocking = true});
    handles_add(NON_BLOCKING, &(Handle){.context = CONTEXT, .kind = API_STREAM});
    for (size_t i = 0; i < COUNT(tests); i++) {
        tests[i]();
        reset();
    }
    return 0;
}
