/* Redzones on a GPU that holds the library's copies up. The driver is played here. */
#include "shim/api/cuda_abi.h"
#include "shim/base/clock.h"
#include "shim/checks/pending.h"
#include "shim/device/redzones/redzones.h"
#include "shim/device/redzones/zones.h"
#include "shim/state/journal.h"
#include "tests/unit/calls.h"
#include "tests/unit/played_driver.h"

enum {
    LANE = 0x100,
    SIZE = 100,
    STEP = 512,
    BLOCKS = 1000,
    COPY_LIMIT = 1024
};

static _Alignas(STEP) char memory[BLOCKS][STEP];

static struct {
    void *to;
    const void *from;
    size_t size;
} copies[COPY_LIMIT];
static size_t copy_count, trips;
static uint64_t next_turn, delay_ms;
static bool kernel_spins; /* and holds the copies up for as long */

static uint32_t create_stream(uint64_t *stream) {
    *stream = LANE;
    return STATUS_SUCCESS;
}

static uint32_t get_range(uint64_t *base, uint64_t *size, uint64_t address) {
    *base = address;
    *size = STEP;
    return STATUS_SUCCESS;
}

static uint32_t copy(void *to, const void *from, size_t size) {
    CHECK(copy_count < COPY_LIMIT);
    if (!copy_count)
        next_turn = clock_ms() + delay_ms;
    copies[copy_count].to = to;
    copies[copy_count].from = from;
    copies[copy_count++].size = size;
    return STATUS_SUCCESS;
}

static uint32_t query(uint64_t stream) {
    if (kernel_spins || (stream == LANE && clock_ms() < next_turn))
        return STATUS_NOT_READY;
    if (stream != LANE)
        return STATUS_SUCCESS;
    for (size_t i = 0; i < copy_count; i++)
        memcpy(copies[i].to, copies[i].from, copies[i].size);
    copy_count = 0;
    trips++;
    return STATUS_SUCCESS;
}

static Allocation allocate(size_t index) {
    uint64_t base = (uint64_t)memory[index];
    Allocation block = {.base = base, .size = SIZE, .context = CONTEXT, .kind = MEMORY_DEVICE};
    memset(memory[index], 0, STEP);
    allocations_add(&block);
    redzones_after(CALL("cuMemAlloc_v2", (uint64_t)&base, SIZE), STEP - SIZE);
    CHECK(allocation_live_at(base, &block));
    return block;
}

static void release(size_t index) {
    Allocation block;
    Call *call = CALL("cuMemFree_v2", (uint64_t)memory[index]);
    CHECK(allocation_live_at((uint64_t)memory[index], &block));
    call->freed_serial = block.serial;
    CHECK(allocation_change_fate(&block, FATE_FREED, 0) && redzones_before(call));
    redzones_after(call, 0);
    JournalMark mark = journal_mark(CONTEXT, 0);
    journal_finish(&mark);
}

static void launch(void) {
    Work work = {.context = CONTEXT, .stream = STREAM_LEGACY, .kernel = "k"};
    JournalEntry *entry = journal_add(&work, NULL);
    redzones_before(CALL("cuLaunchKernel", 0));
    journal_accept(entry, false);
}

static size_t take_findings(void) {
    size_t count = 0;
    StackId stack;
    for (Finding *finding; (finding = pending_take(&stack)); count++)
        finding_release(finding);
    return count;
}

static void test_write_is_found_while_others_have_the_gpu(void) {
    delay_ms = 100;
    for (size_t i = 0; i < BLOCKS; i++)
        allocate(i);
    launch();
    memory[BLOCKS - 1][SIZE] = 1;
    delay_ms = 300;
    release(BLOCKS - 1);
    CHECK(take_findings() == 1);
}

static void test_frees_in_a_row_share_their_trips(void) {
    delay_ms = trips = 0;
    memory[BLOCKS / 2][SIZE] = 1;
    for (size_t i = 0; i < BLOCKS - 1; i++)
        release(i);
    CHECK(take_findings() == 1 && trips < BLOCKS / 30);
}

static void test_paint_that_is_held_up_is_not_judged(void) {
    kernel_spins = true;
    for (size_t i = 0; i < 2; i++) {
        allocate(i);
        launch();
        redzones_check_after_wait();
    }
    CHECK(copy_count == 2 && take_findings() == 0);
    kernel_spins = false;
    query(LANE);
    memory[1][SIZE] = 1;
    release(0);
    release(1);
    CHECK(take_findings() == 1);
}

static void test_block_that_has_left_the_quarantine_is_not_painted(void) {
    Allocation old = allocate(0);
    release(0);
    allocate(0);
    redzones_watch_freed(&old);
    launch();
    CHECK(memory[0][0] == 0 && memory[0][SIZE] == (char)PAINT);
}

int main(void) {
    static const Played functions[] = {
        {"cuStreamCreate", create_stream}, {"cuMemcpyHtoDAsync_v2", copy},
        {"cuMemcpyDtoHAsync_v2", copy},    {"cuMemGetAddressRange_v2", get_range},
        {"cuStreamQuery", query},          {0}};
    play_driver(functions);
    test_write_is_found_while_others_have_the_gpu();
    test_frees_in_a_row_share_their_trips();
    test_paint_that_is_held_up_is_not_judged();
    test_block_that_has_left_the_quarantine_is_not_painted();
    return 0;
}
