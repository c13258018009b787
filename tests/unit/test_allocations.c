/* The allocation table against a model that searches an array, then its bound and its locking. */
#include "shim/state/allocations.h"
#include "tests/unit/unit.h"

#include <pthread.h>

enum {
    SPACE = 400,
    STEPS = 40000,
    OWN_CONTEXT = 3,
    THREADS = 4,
    BLOCKS_EACH = 3000
};

/* By base. An empty place has size 0. */
static Allocation model[SPACE];
static uint64_t codes[SPACE];

static Allocation *model_containing(uint64_t address) {
    for (Allocation *block = model; block < model + SPACE; block++)
        if (block->base <= address && address < block->base + block->size)
            return block;
    return NULL;
}

static bool same(const Allocation *a, const Allocation *b) {
    return a->base == b->base && a->size == b->size && a->serial == b->serial &&
           a->context == b->context && a->name == b->name && a->made == b->made &&
           a->ended == b->ended && a->device == b->device && a->kind == b->kind &&
           a->fate == b->fate && a->marks == b->marks;
}

static void add(uint64_t base, StackId stack) {
    Allocation block = {.base = base, .made = stack, .serial = allocations_last_serial() + 1};
    block.size = random_below(24);
    block.context = 1 + random_below(OWN_CONTEXT);
    block.device = (int16_t)random_below(2);
    block.kind = (uint8_t)random_below(MEMORY_SYMBOL + 1);
    allocations_add(&block);
    if (block.size) {
        codes[base] = block.kind == MEMORY_SYMBOL ? 1 + random_below(2) : 0;
        allocation_set_code(base, codes[base]);
    }
    for (uint64_t byte = base; byte < base + block.size; byte++) {
        Allocation *old = model_containing(byte);
        if (old && old->fate == FATE_LIVE)
            block.marks = MARK_OVERLAID;
        if (old)
            old->size = 0;
    }
    if (block.size)
        model[base] = block;
}

/* `copy` may be out of date, as another thread's would be. */
static void change_fate(Allocation copy, StackId stack) {
    Fate fate = (Fate)random_below(FATE_RESET + 1);
    Allocation *block = &model[copy.base];
    bool current = block->size && block->serial == copy.serial && block->fate == copy.fate;
    CHECK(allocation_change_fate(&copy, fate, stack) == current);
    if (!current)
        return;
    block->fate = fate;
    block->ended = fate == FATE_LIVE ? 0 : stack;
    CHECK(same(&copy, block));
}

static void forget(Allocation copy) {
    allocation_forget(&copy);
    if (model[copy.base].serial == copy.serial)
        model[copy.base].size = 0;
}

static void label(uint64_t address) {
    unsigned mark = random_below(2) ? MARK_EXPORTED : MARK_BLAMED;
    const char *name = random_below(2) ? "weights" : "table";
    allocation_mark(address, mark);
    allocation_rename(address, name);
    Allocation *block = model_containing(address);
    if (block) {
        block->marks |= mark;
        block->name = name;
    }
}

static void reset(StackId stack) {
    Teardown teardown = {.context = random_below(2) * OWN_CONTEXT, .stack = stack};
    teardown.device = (int)random_below(2);
    allocations_reset(&teardown);
    for (Allocation *block = model; block < model + SPACE; block++) {
        bool taken = teardown.context
                         ? block->context == OWN_CONTEXT
                         : block->context != OWN_CONTEXT && block->device == teardown.device;
        if (!taken || block->kind == MEMORY_POOL || block->kind == MEMORY_GRAPH ||
            block->kind == MEMORY_VMM)
            continue;
        if (block->fate == FATE_QUARANTINED)
            block->fate = FATE_FREED;
        if (block->fate == FATE_LIVE) {
            block->fate = FATE_RESET;
            block->ended = stack;
        }
    }
}

static void unload(uint64_t code, StackId stack) {
    allocations_unload(code, stack);
    for (Allocation *block = model; block < model + SPACE; block++) {
        if (codes[block - model] == code && block->fate == FATE_LIVE) {
            block->fate = FATE_FREED;
            block->ended = stack;
        }
    }
}

static void compare(uint64_t address) {
    Allocation found;
    const Allocation *expected = model_containing(address);
    CHECK(allocation_containing(address, &found) == (expected != NULL));
    CHECK(!expected || same(&found, expected));
    uint64_t from = 0;
    for (const Allocation *block = model; block < model + SPACE; block++) {
        if (block->size) {
            CHECK(allocation_from(from, &found) && same(&found, block));
            from = block->base + 1;
        }
    }
    CHECK(!allocation_from(from, &found));
}

static void test_against_model(void) {
    Allocation held = {.base = 1};
    contexts_add(OWN_CONTEXT);
    for (StackId step = 1; step <= STEPS; step++) {
        uint64_t address = 1 + random_below(SPACE - 1);
        uint64_t choice = random_below(20);
        if (random_below(4) == 0)
            allocation_containing(address, &held);
        /* The symbols of code that is unloaded never come back to life. */
        bool may_change = held.kind != MEMORY_SYMBOL || held.fate == FATE_LIVE;
        if (choice < 8)
            add(random_below(4) ? address : held.base, step);
        else if (choice < 14 && may_change)
            change_fate(held, step);
        else if (choice < 17)
            label(address);
        else if (choice == 17)
            forget(held);
        else if (choice == 18)
            reset(step);
        else
            unload(1 + random_below(2), step);
        compare(random_below(SPACE + 30));
    }
}

static size_t forget_all(void) {
    size_t count = 0;
    for (Allocation block; allocation_from(0, &block); count++)
        allocation_forget(&block);
    return count;
}

static void add_byte(uint64_t address) {
    allocations_add(&(Allocation){.base = address, .size = 1});
}

static bool give_fate(uint64_t address, Fate fate) {
    Allocation block;
    return allocation_containing(address, &block) && allocation_change_fate(&block, fate, 1);
}

static bool is_known(uint64_t address) {
    Allocation block;
    return allocation_containing(address, &block);
}

static void test_top_of_address_space(void) {
    allocations_add(&(Allocation){.base = UINT64_MAX - 7, .size = 16});
    CHECK(forget_all() == 0);
    add_byte(UINT64_MAX - 1);
    add_byte(UINT64_MAX);
    allocations_reset(&(Teardown){0}); /* must not wrap around and go on for ever */
    CHECK(is_known(UINT64_MAX - 1));
}

static void test_only_the_oldest_ended_are_dropped(void) {
    const uint64_t live = 1, quarantined = 2, revived = 3, first = 4;
    for (uint64_t address = live; address < first + ENDED_LIMIT + 2; address++)
        add_byte(address);
    CHECK(give_fate(quarantined, FATE_QUARANTINED));
    CHECK(give_fate(revived, FATE_FREED) && give_fate(revived, FATE_LIVE));
    for (uint64_t address = first; address < first + ENDED_LIMIT; address++)
        CHECK(give_fate(address, FATE_FREED));
    add_byte(first + 1); /* displaces an ended block, which makes room for one more */
    CHECK(give_fate(first + ENDED_LIMIT, FATE_FREED) && is_known(first));
    CHECK(give_fate(first + ENDED_LIMIT + 1, FATE_RESET) && !is_known(first));
    CHECK(is_known(live) && is_known(quarantined) && is_known(revived) && is_known(first + 2));
    allocations_reset(&(Teardown){0});
    CHECK(is_known(live) && !is_known(first + 2));
    CHECK(forget_all() == ENDED_LIMIT);
}

static pthread_barrier_t barrier;
static _Atomic unsigned frees;

/* The threads' blocks interleave, and then every thread tries to free every block. */
static void *churn(void *lane) {
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < 20; round++)
        for (uint64_t i = 0; i < BLOCKS_EACH; i++)
            add_byte(i * THREADS + (uint64_t)lane);
    pthread_barrier_wait(&barrier);
    for (uint64_t address = 0; address < THREADS * BLOCKS_EACH; address++) {
        Allocation block;
        CHECK(allocation_containing(address, &block) && block.base == address);
        if (block.fate == FATE_LIVE && allocation_change_fate(&block, FATE_FREED, 1))
            frees++;
    }
    return NULL;
}

static void test_threads(void) {
    pthread_t threads[THREADS];
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, churn, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(frees == THREADS * BLOCKS_EACH && forget_all() == THREADS * BLOCKS_EACH);
}

int main(void) {
    void (*const tests[])(void) = {test_against_model, test_top_of_address_space,
                                   test_only_the_oldest_ended_are_dropped, test_threads};
    for (size_t i = 0; i < COUNT(tests); i++) {
        forget_all();
        tests[i]();
    }
    return 0;
}
