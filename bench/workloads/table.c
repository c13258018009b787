/* Times the allocation table alone. Prints the nanoseconds of a look-up among few blocks, of one among
 * many, and of a cache miss: each the best of several rounds, in processor time. */
#include "shim/state/allocations.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FEW = 1000,
    MANY = 1000000,
    PROBES = 200000,
    ROUNDS = 5,
    STEP = 512, /* between the starts of CUDA's blocks */
    LINE_WORDS = 8
};

static uint64_t starts[MANY + 1] = {UINT64_C(0x7f0000000000)};
static uint64_t probes[PROBES];

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static uint64_t below(uint64_t limit) {
    return (uint64_t)random() % limit;
}

/* From 512 bytes to 64 KiB, most of them small. */
static void add_blocks(size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        uint64_t size = STEP * (1 + below(UINT64_C(1) << below(8)));
        allocations_add(&(Allocation){.base = starts[i], .size = size, .kind = MEMORY_DEVICE});
        starts[i + 1] = starts[i] + size;
    }
}

/* Any byte of any block, and other ones in each round. */
static double time_lookups(size_t count) {
    for (size_t i = 0; i < PROBES; i++) {
        size_t block = below(count);
        probes[i] = starts[block] + below(starts[block + 1] - starts[block]);
    }
    Allocation found;
    double start = now_ns();
    for (size_t i = 0; i < PROBES; i++)
        if (!allocation_containing(probes[i], &found))
            abort();
    return (now_ns() - start) / PROBES;
}

/* The least that reading one record in `count` can cost: a chain of loads, a cache line apart. */
static double time_loads(size_t count) {
    static size_t lines[MANY][LINE_WORDS];
    for (size_t i = 0; i < count; i++) {
        size_t other = i ? below(i) : 0;
        lines[i][0] = lines[other][0];
        lines[other][0] = i;
    }
    volatile size_t at = 0;
    double start = now_ns();
    for (size_t i = 0; i < PROBES; i++)
        at = lines[at][0];
    return (now_ns() - start) / PROBES;
}

static void print_best(double (*measure)(size_t), size_t count) {
    double best = measure(count);
    for (int round = 1; round < ROUNDS; round++) {
        double time = measure(count);
        best = time < best ? time : best;
    }
    printf("%.1f\n", best);
}

static void *do_nothing(void *unused) {
    return unused;
}

int main(void) {
    /* Locks are cheaper in a process that never had a second thread, and CUDA starts some. */
    pthread_t thread;
    if (pthread_create(&thread, NULL, do_nothing, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    add_blocks(0, FEW);
    print_best(time_lookups, FEW);
    add_blocks(FEW, MANY);
    print_best(time_lookups, MANY);
    print_best(time_loads, MANY);
    return 0;
}
