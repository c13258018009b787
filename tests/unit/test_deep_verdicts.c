/* What deep mode answers a kernel, given the tables and the journal. No driver is loaded, and
 * untouchable pages stand for the GPU's addresses. */
#include "shim/base/heap.h"
#include "shim/base/settings.h"
#include "shim/checks/deep.h"
#include "shim/state/buffers.h"
#include "shim/state/journal.h"
#include "shim/state/pool_blocks.h"
#include "shim/state/progress.h"
#include "shim/state/reservations.h"
#include "shim/state/rewritten.h"
#include "tests/unit/unit.h"

enum {
    CONTEXT = 0x1000,
    STREAM = STREAM_LEGACY,
    POOL = 1,
    ROOM = 1 << 20
};

static uint64_t at; /* where the current test's memory starts */
static DeepQuestion asked;
static DeepAnswer answer;
static Finding *found;
static StackId blamed;

static void load_module(void) {
    static const char *const SECTIONS[][2] = {
        {"kernels", "fill 0\nfill_more 0\n"},
        {"sites", "0 1 tile\n1 0\n"},
        {"places", "[{\"function\":\"fill(int*)\",\"file\":\"a.cu\",\"line\":3}]\n"
                   "[{\"function\":\"fill(int*)\",\"file\":\"a.cu\",\"line\":9}]\n"}};
    Text text = {0};
    for (size_t i = 0; i < COUNT(SECTIONS); i++)
        text_format(&text, "%s %zu\n%s", SECTIONS[i][0], strlen(SECTIONS[i][1]), SECTIONS[i][1]);
    CHECK(rewritten_add(1, 0, word_of(text.data)));
    text_release(&text);
}

static void wait_for_all(void) {
    JournalMark mark = journal_mark(CONTEXT, 0);
    journal_finish(&mark);
}

static void allocate(uint64_t offset, uint64_t size, MemoryKind kind) {
    allocations_add(&(Allocation){.base = at + offset, .size = size, .kind = kind});
}

static void release(uint64_t offset, Fate fate) {
    Allocation block;
    CHECK(allocation_live_at(at + offset, &block) && allocation_change_fate(&block, fate, 0));
}

static void announce(uint64_t offset, uint64_t size, uint64_t redzone) {
    CHECK(pool_blocks_add(&(PoolBlock){{.base = at + offset, .size = size}, POOL, redzone}));
}

/* Later questions come from this launch. */
static void launch_as(const char *kernel, StackId stack, uint64_t offset, uint64_t number) {
    uint64_t arguments[] = {at + offset, number};
    Work work = {.context = CONTEXT,
                 .stream = STREAM,
                 .kernel = kernel,
                 .stack = stack,
                 .grid = {1, 1, 1},
                 .block = {7, 1, 1},
                 .newest_block = allocations_last_serial(),
                 .epoch = allocations_epoch(),
                 .signature = signature_of(0),
                 .arguments = (const uint8_t *)arguments,
                 .argument_size = sizeof arguments};
    journal_accept(journal_add(&work, NULL), false);
    asked = (DeepQuestion){.module = 1, .size = 4, .grid_size = {1, 1, 1}, .block_size = {7, 1, 1}};
    asked.argument_size = sizeof arguments;
    memcpy(asked.arguments, arguments, sizeof arguments);
}

static void launch(uint64_t offset) {
    launch_as("fill", 1, offset, 0);
}

static DeepVerdict ask(uint64_t origin, uint64_t address) {
    asked.origin = origin;
    asked.address = address;
    finding_release(found);
    Offence *offence = deep_judge(&asked, CONTEXT, &answer);
    found = offence ? offence_finding(offence, 3, true, &blamed) : NULL;
    CHECK(!found == (answer.verdict == DEEP_ALLOWED));
    CHECK(found || (answer.permit.reach.low <= address && address < answer.permit.reach.high));
    return answer.verdict;
}

static DeepVerdict reach(uint64_t origin, uint64_t offset) {
    return ask(at + origin, at + offset);
}

static bool says(Severity severity, const char *id, const char *words) {
    return found && found->severity == severity && strcmp(found->id, id) == 0 &&
           strstr(text_string(&found->message), words);
}

static bool overruns(const char *words) {
    return says(SEVERITY_ERROR, "kernel-out-of-bounds", words);
}

static void test_own_buffer(void) {
    allocate(0, 1002, MEMORY_DEVICE);
    allocate(4096, 1000, MEMORY_DEVICE);
    launch(0);
    CHECK(reach(0, 996) == DEEP_ALLOWED && reach(1002, 0) == DEEP_ALLOWED);
    CHECK(reach(0, 1004) == DEEP_WRONG_SKIP &&
          overruns("kernel fill writes 4 bytes, 2 bytes past the end of a 1,002-byte"));
    CHECK(reach(4096, 4092) == DEEP_WRONG_SKIP && overruns("4 bytes before the start"));
    CHECK(reach(0, 1000) == DEEP_WRONG && overruns("across the end"));
    CHECK(reach(0, 4100) == DEEP_WRONG && overruns("3,098 bytes past"));
    CHECK(answer.permit.reach.low == at + 4096 && answer.permit.reach.high == at + 5096);
    CHECK(reach(8, 4100) == DEEP_WRONG && says(SEVERITY_WARNING, "kernel-out-of-bounds", "past"));
    CHECK(reach(3000, 4100) == DEEP_ALLOWED);
}

static void test_border(void) {
    allocate(0, 512, MEMORY_DEVICE);
    allocate(512, 512, MEMORY_DEVICE);
    launch(512);
    CHECK(reach(512, 0) == DEEP_ALLOWED && reach(512, 1020) == DEEP_ALLOWED);
    CHECK(reach(0, 512) == DEEP_WRONG && reach(512, 1024) == DEEP_WRONG_SKIP);
}

static void test_unknown_origin(void) {
    allocate(0, 512, MEMORY_DEVICE);
    allocate(4096, 512, MEMORY_DEVICE);
    release(4096, FATE_QUARANTINED);
    launch(0);
    CHECK(ask(0, at + 508) == DEEP_ALLOWED && ask(0, at + 2048) == DEEP_ALLOWED);
    CHECK(answer.permit.reach.low == at + 512 && answer.permit.reach.high == at + 4096);
    CHECK(ask(0, at + 4100) == DEEP_WRONG_SKIP &&
          says(SEVERITY_ERROR, "use-after-free", "offset 4 of a 512-byte"));
    CHECK(ask(0, 40) == DEEP_WRONG_SKIP && says(SEVERITY_ERROR, "null-pointer", "40 bytes past"));
    CHECK(ask(0, UINT64_C(1) << 60) == DEEP_WRONG_SKIP &&
          says(SEVERITY_ERROR, "invalid-pointer", "no memory"));
}

static void test_free_in_progress(void) {
    allocate(0, 512, MEMORY_DEVICE);
    launch(0);
    release(0, FATE_FREED);
    uint64_t version = buffers_version();
    CHECK(reach(0, 8) == DEEP_ALLOWED && buffers_version() != version);
    CHECK(reach(0, 512) == DEEP_WRONG_SKIP && overruns("just past the end"));
    wait_for_all();
    launch(0);
    CHECK(reach(0, 8) == DEEP_WRONG_SKIP && says(SEVERITY_ERROR, "use-after-free", "was freed"));
}

static void test_reuse_in_stream_order(void) {
    allocate(0, 1000, MEMORY_POOL);
    launch(0);
    for (uint64_t size = 400; size <= 4000; size *= 10) {
        release(0, FATE_FREED);
        allocate(0, size, MEMORY_POOL);
        CHECK(reach(0, 996) == DEEP_ALLOWED);
    }
    CHECK(reach(0, 1000) == DEEP_WRONG && overruns("a 1,000-byte stream-ordered"));
    CHECK(reach(8, 1000) == DEEP_ALLOWED);
    for (int i = 0; i <= HISTORY_LIMIT; i++) {
        release(0, FATE_FREED);
        allocate(0, 400, MEMORY_POOL);
    }
    CHECK(reach(0, 996) == DEEP_ALLOWED);
}

static void test_identical_launches(void) {
    allocate(0, 1000, MEMORY_POOL);
    launch_as("fill", 1, 0, 0);
    release(0, FATE_FREED);
    uint64_t stamp = progress_stamp(CONTEXT, STREAM);
    launch_as("fill", 2, 0, 0);
    CHECK(reach(0, 8) == DEEP_ALLOWED);
    CHECK(reach(0, 1000) == DEEP_WRONG_SKIP && !blamed &&
          strstr(text_string(&found->details), "not known which launch"));
    progress_seen(stamp);
    CHECK(reach(0, 8) == DEEP_WRONG_SKIP && blamed == 2);
}

static void test_finding_the_launch(void) {
    allocate(0, 1000, MEMORY_DEVICE);
    launch_as("fill", 1, 0, 1);
    launch_as("fill_more", 2, 0, 2);
    launch_as("elsewhere", 3, 0, 2);
    launch_as("fill", 4, 0, 2);
    CHECK(reach(0, 1000) == DEEP_WRONG_SKIP && blamed == 4);
    Offence *offence = deep_judge(&asked, CONTEXT, &answer);
    CHECK(!offence_is_over(offence));
    wait_for_all();
    launch_as("fill", 5, 0, 2);
    CHECK(offence_is_over(offence));
    finding_release(offence_finding(offence, 1, true, &blamed));
}

static void test_graph_memory(void) {
    allocate(0, 1000, MEMORY_GRAPH);
    release(0, FATE_FREED);
    allocate(0, 400, MEMORY_GRAPH);
    release(0, FATE_FREED);
    launch(0);
    CHECK(reach(0, 996) == DEEP_ALLOWED);
}

static void test_mappings(void) {
    reservations_add(at, 4096, false);
    reservations_add(at + 4096, 1024, true);
    reservations_add(at + 5120, 1024, false);
    for (uint64_t offset = 0; offset < 6144; offset += 1024)
        if (offset != 2048)
            allocate(offset, 1024, MEMORY_VMM);
    launch(0);
    CHECK(reach(0, 1022) == DEEP_ALLOWED && reach(0, 5000) == DEEP_ALLOWED);
    CHECK(reach(0, 2048) == DEEP_WRONG_SKIP && overruns("a 2,048-byte mapped"));
    CHECK(reach(0, 5120) == DEEP_WRONG && ask(0, at + 2048) == DEEP_WRONG_SKIP);
}

static void test_pool_blocks(void) {
    allocate(0, 65536, MEMORY_DEVICE);
    announce(0, 400, 112);
    announce(512, 400, 0);
    announce(1024, 400, 0);
    pool_blocks_free(POOL, at + 1024, 0, 0, &(Allocation){0});
    launch(0);
    CHECK(reach(512, 912) == DEEP_WRONG && overruns("a 400-byte pool block"));
    CHECK(reach(0, 400) == DEEP_WRONG_SKIP && overruns("a 400-byte pool block"));
    CHECK(reach(0, 516) == DEEP_WRONG && says(SEVERITY_WARNING, "kernel-out-of-bounds", "block"));
    CHECK(reach(1024, 1028) == DEEP_WRONG && says(SEVERITY_ERROR, "use-after-free", "pool block"));
    CHECK(reach(2048, 60000) == DEEP_ALLOWED && answer.permit.origins.low > at + 1424);
    announce(2048, 16, 0);
    CHECK(reach(2048, 60000) == DEEP_ALLOWED);
    launch_as("fill", 1, 0, 65536 / 4);
    CHECK(reach(0, 400) == DEEP_ALLOWED && reach(0, 1028) == DEEP_ALLOWED);
}

static void test_other_kinds(void) {
    launch(0);
    asked.kind = DEEP_OUTSIDE_SHARED;
    asked.bounds = (DeepRange){1024, 1152};
    CHECK(ask(0, 1152) == DEEP_WRONG &&
          says(SEVERITY_ERROR, "shared-out-of-bounds", "the 128-byte shared array \"tile\""));
    asked.would_skip = true;
    CHECK(ask(0, 1 << 20) == DEEP_WRONG_SKIP);
    asked.kind = DEEP_RACE;
    asked.other = UINT64_C(5) << 32 | 1;
    CHECK(ask(0, 1024) == DEEP_WRONG &&
          says(SEVERITY_ERROR, "shared-race", "another thread reads"));
    CHECK(strstr(found->members.data,
                 "\"line\":9}],\"has_lines\":true,\"action\":\"read\",\"thread\":[5,0,0]}"));
}

static void test_list(void) {
    DeepRange ranges[8];
    allocate(0, 512, MEMORY_DEVICE);
    allocate(512, 512, MEMORY_DEVICE);
    allocate(1024, 512, MEMORY_DEVICE);
    allocate(2048, 512, MEMORY_VMM);
    allocate(2560, 512, MEMORY_VMM);
    allocate(4096, 512, MEMORY_DEVICE);
    announce(4200, 8, 0);
    uint64_t version = buffers_version();
    release(1024, FATE_FREED);
    CHECK(buffers_version() != version && buffers_list(CONTEXT, ranges, COUNT(ranges)) == 4);
    DeepRange expected[] = {
        {at, at + 512}, {at + 512, at + 1024}, {at + 2048, at + 3072}, {at + 4200, at + 4208}};
    CHECK(memcmp(ranges, expected, sizeof expected) == 0);
    CHECK(buffers_list(CONTEXT, ranges, 3) == 2 && ranges[0].high == at + 1024 &&
          ranges[1].low == at + 2048 && ranges[1].high == at + 4208);
}

/* Last, since nothing undoes it. */
static void test_no_memory(void) {
    allocate(0, 1000, MEMORY_DEVICE);
    launch(0);
    CHECK(reach(0, 1004) == DEEP_WRONG_SKIP && !heap_allocate(SIZE_MAX / 2));
    CHECK(reach(0, 1004) == DEEP_ALLOWED);
}

int main(void) {
    static void (*const TESTS[])(void) = {
        test_list,           test_own_buffer,         test_border,
        test_unknown_origin, test_free_in_progress,   test_identical_launches,
        test_graph_memory,   test_finding_the_launch, test_mappings,
        test_pool_blocks,    test_other_kinds,        test_reuse_in_stream_order,
        test_no_memory};
    setenv("CUDACHECK_MODE", "deep", 1);
    settings_load();
    load_module();
    at = (uint64_t)mmap(NULL, (COUNT(TESTS) + 1) * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                        0);
    for (size_t i = 0; i < COUNT(TESTS); i++) {
        at += ROOM;
        TESTS[i]();
        wait_for_all();
    }
    return 0;
}
