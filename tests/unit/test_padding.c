#include "shim/api/copy_abi.h"
#include "shim/device/redzones/padding.h"
#include "shim/device/redzones/padding_queries.h"
#include "shim/device/redzones/padding_size.h"
#include "shim/device/redzones/zones.h"
#include "tests/unit/calls.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    BASE = 1 << 30
};

static uint64_t granules_for(uint64_t count, uint64_t size) {
    uint64_t fit = PACKING_GRANULE / ((size + PACKING_STEP - 1) / PACKING_STEP * PACKING_STEP);
    return (count + fit - 1) / fit;
}

static void test_sizes(void) {
    CHECK(padding_for(4000, false, 0) == 96 && padding_for(4000, false, MIB) == 96);
    CHECK(padding_for(4096, false, 0) == 0 && padding_for(4096, false, MIB) == 512);
    CHECK(padding_for(4090, false, 0) == 6 && padding_for(4090, false, MIB) == 518);
    CHECK(padding_for(3L * MIB, false, 0) == 512);
    CHECK(padding_for(2L * MIB - 8, false, UINT64_MAX) == 8);
    const uint64_t unpadded[] = {0, MIB, 2L * MIB, 20L * MIB, UINT64_MAX, UINT64_MAX - 600};
    for (size_t i = 0; i < COUNT(unpadded); i++)
        CHECK(padding_for(unpadded[i], false, UINT64_MAX) == 0);
    CHECK(padding_allows_row(100, 10, MIB));
    CHECK(!padding_allows_row(KIB, KIB, UINT64_MAX) && !padding_allows_row(4L * KIB, KIB, MIB));
    CHECK(!padding_allows_row(100, 0, MIB) && !padding_allows_row(100, UINT64_MAX, MIB));
}

static void test_pinned_pages_stay_whole(void) {
    CHECK(padding_for(8192, true, MIB) == 4096 && padding_for(8190, true, MIB) == 4098);
    CHECK(padding_for(1024, true, MIB) == 512 && padding_for(4000, true, MIB) == 96);
}

static uint64_t count_padded(uint64_t count, uint64_t size) {
    uint64_t padded = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t cost = padded * padding_cost(size, PACKING_STEP);
        padded += padding_for(size, false, padding_allowance(padded * size, cost)) != 0;
    }
    return padded;
}

static void test_each_small_block_is_padded(void) {
    CHECK(count_padded(100000, 512) == 100000 && count_padded(100000, 4096) == 100000);
    CHECK(count_padded(20000, 64L * KIB) == 20000);
    CHECK(count_padded(1000, 512L * KIB) > 8 && count_padded(1000, 512L * KIB) < 16);
}

static void test_many_blocks_cost_little(void) {
    for (int round = 0; round < 200; round++) {
        uint64_t size = PACKING_STEP * (1 + random_below(1 << random_below(12)));
        uint64_t count = 1 + random_below(20000);
        uint64_t padded = count_padded(count, size);
        uint64_t native = granules_for(count, size);
        uint64_t taken = granules_for(count - padded, size);
        taken += padded ? granules_for(padded, size + PACKING_STEP) : 0;
        CHECK(taken <= native + native / 50 + 34);
    }
}

static uint64_t sizes_asked[2];
static size_t times_asked;

static uint32_t has_one_page(const Call *call) {
    sizes_asked[times_asked++] = call_get(call, ROLE_SIZE);
    return call_get(call, ROLE_SIZE) > 4096 ? STATUS_OUT_OF_MEMORY : STATUS_SUCCESS;
}

static void test_out_of_memory_is_retried_unpadded(void) {
    uint64_t address;
    uint32_t padding = 0;
    Call *call = CALL("cuMemAlloc_v2", (uint64_t)&address, 4096);
    CHECK(padding_allocate(call, has_one_page, &padding) == STATUS_SUCCESS);
    CHECK(sizes_asked[0] == 4608 && sizes_asked[1] == 4096 && padding == 0);
}

static void add_padded_block(void) {
    Allocation block = {.base = BASE, .size = 1000, .context = 1};
    allocations_add(&block);
    CHECK(allocation_live_at(BASE, &block) && zone_add(&block, 536));
    /* What an earlier block left in the table must not hide the padding. */
    Allocation older = {.base = BASE + KIB, .size = 16};
    allocations_add(&older);
    CHECK(allocation_live_at(older.base, &older) && allocation_change_fate(&older, FATE_FREED, 0));
}

static void test_memsets(void) {
    CHECK(!padding_is_reached(CALL("cuMemsetD32_v2", BASE, 0, 250)));
    CHECK(padding_is_reached(CALL("cuMemsetD32_v2", BASE, 0, 251)));
    CHECK(padding_is_reached(CALL("cuMemsetD8_v2", BASE + KIB, 0, 1)));
    CHECK(!padding_is_reached(CALL("cuMemsetD8_v2", BASE + 1000, 0, 0)));
    CHECK(!padding_is_reached(CALL("cuMemsetD8_v2", BASE + 1536, 0, 1)));
}

static void test_described_transfers(uint64_t size) {
    bool strays = size > 1000;
    TransferNode set = {.type = TRANSFER_NODE_MEMSET, .memset = {BASE, 0, 0, 1, size, 1}};
    TransferNode copy = {.type = TRANSFER_NODE_COPY,
                         .copy = {.source = {.memory_type = MEMORY_TYPE_DEVICE, .device = BASE},
                                  .width = size,
                                  .height = 1,
                                  .depth = 1}};
    BatchOperand operand = {.type = OPERAND_POINTER, .address = BASE};
    BatchCopy3D batch[2] = {[1] = {operand, operand, {size / 10, 5, 2}}};
    const uint64_t words[] = {(uint64_t)&set, (uint64_t)&copy, (uint64_t)&set.memset,
                              (uint64_t)&copy.copy, (uint64_t)batch};
    CHECK(padding_is_reached(CALL("cuGraphAddNode", 0, 0, 0, 0, words[0])) == strays);
    CHECK(padding_is_reached(CALL("cuGraphExecNodeSetParams", 0, 0, words[1])) == strays);
    CHECK(padding_is_reached(CALL("cuGraphMemsetNodeSetParams", 0, words[2])) == strays);
    CHECK(padding_is_reached(CALL("cuGraphExecMemcpyNodeSetParams", 0, 0, words[3])) == strays);
    CHECK(padding_is_reached(CALL("cuMemcpy3DBatchAsync_v2", 2, words[4])) == strays);
}

static uint32_t succeeds(const Call *call) {
    (void)call;
    return STATUS_SUCCESS;
}

static void test_only_a_sure_size_is_changed_in_a_handle(void) {
    uint64_t sure[8] = {7, 1536, PACKING_GRANULE};
    uint64_t unsure[8] = {7, 1536, 1536};
    padding_query(CALL("cuIpcGetMemHandle", (uint64_t)sure, BASE), succeeds);
    padding_query(CALL("cuIpcGetMemHandle", (uint64_t)unsure, BASE), succeeds);
    CHECK(sure[0] == 7 && sure[1] == 1000 && sure[2] == PACKING_GRANULE);
    CHECK(unsure[1] == 1536 && unsure[2] == 1536);
}

int main(void) {
    test_sizes();
    test_pinned_pages_stay_whole();
    test_each_small_block_is_padded();
    test_many_blocks_cost_little();
    test_out_of_memory_is_retried_unpadded();
    add_padded_block();
    test_memsets();
    test_described_transfers(1000);
    test_described_transfers(1010);
    test_only_a_sure_size_is_changed_in_a_handle();
    return 0;
}
