#include "symbolize/dump_warps.h"

#include "symbolize/array.h"

#include <stdlib.h>

/* Offsets of fields in their rows. */
enum {
    MULTIPROCESSOR_EXCEPTION = 8,
    MULTIPROCESSOR_HAS_ERROR_PC = 12,
    MULTIPROCESSOR_ERROR_PC = 16,
    BLOCK_GRID = 0,
    BLOCK_INDEX = 8,
    WARP_ERROR_PC = 0,
    WARP_ACTIVE_LANES = 16,
    WARP_IS_BROKEN = 20,
    WARP_HAS_ERROR_PC = 24,
    WARP_LANES_IN_DRIVER = 48,
    LANE_PC = 0,
    LANE_NUMBER = 16,
    LANE_THREAD = 20,
    LANE_EXCEPTION = 32,
    BACKTRACE_RETURN_ADDRESS = 8,
};

/* Several times what the largest machines have. */
enum {
    LANES_MAX = 32,
    WARPS_MAX = 1 << 19,
    MULTIPROCESSORS_MAX = 1 << 14,
};

static bool is_among(const ElfFile *dump, DumpRow lane, uint32_t mask) {
    return mask >> (dump_u32(dump, lane, LANE_NUMBER) % LANES_MAX) & 1;
}

/* A lane with an exception comes first, and then one that is not waiting for the others. */
static DumpRow choose_lane(const ElfFile *dump, size_t lanes, uint32_t active) {
    DumpRow best = {0};
    int best_rank = -1;
    size_t count = dump_row_count(dump, lanes, LANES_MAX);
    for (DumpRow lane = {lanes, 0}; lane.index < count; lane.index++) {
        int rank = 2 * (dump_u32(dump, lane, LANE_EXCEPTION) != 0) + is_among(dump, lane, active);
        if (rank > best_rank) {
            best = lane;
            best_rank = rank;
        }
    }
    return best;
}

static Warp read_warp(const ElfFile *dump, size_t lanes) {
    DumpRow warp = dump_parent(dump, lanes, DUMP_WARPS);
    DumpRow block = dump_parent(dump, warp.section, DUMP_BLOCKS);
    DumpRow multiprocessor = dump_parent(dump, block.section, DUMP_MULTIPROCESSORS);
    DumpRow lane = choose_lane(dump, lanes, dump_u32(dump, warp, WARP_ACTIVE_LANES));
    bool has_error_pc = dump_u32(dump, warp, WARP_HAS_ERROR_PC);
    uint32_t exception = dump_u32(dump, lane, LANE_EXCEPTION);
    if (has_error_pc && !exception)
        exception = dump_u32(dump, multiprocessor, MULTIPROCESSOR_EXCEPTION);
    return (Warp){
        .device = dump_parent(dump, multiprocessor.section, DUMP_DEVICES).index,
        .grid = dump_u64(dump, block, BLOCK_GRID),
        .multiprocessor = multiprocessor,
        .lane = lane,
        .block = dump_dimensions(dump, block, BLOCK_INDEX),
        .thread = dump_dimensions(dump, lane, LANE_THREAD),
        .pc = dump_u64(dump, lane, LANE_PC),
        .error_pc = has_error_pc ? dump_u64(dump, warp, WARP_ERROR_PC) : 0,
        .exception = exception,
        .is_trapped = dump_u32(dump, warp, WARP_IS_BROKEN),
        .is_in_driver = is_among(dump, lane, dump_u32(dump, warp, WARP_LANES_IN_DRIVER)),
    };
}

static int compare_warps(const void *left, const void *right) {
    const Warp *a = left;
    const Warp *b = right;
    const uint64_t keys[][2] = {
        {a->device, b->device},     {a->grid, b->grid},         {a->block.z, b->block.z},
        {a->block.y, b->block.y},   {a->block.x, b->block.x},   {a->thread.z, b->thread.z},
        {a->thread.y, b->thread.y}, {a->thread.x, b->thread.x},
    };
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}

Warps dump_warps(const ElfFile *dump) {
    Warps warps = {0};
    size_t lanes = dump_next(dump, DUMP_LANES, 0);
    for (; lanes && warps.count < WARPS_MAX; lanes = dump_next(dump, DUMP_LANES, lanes)) {
        Warp warp = read_warp(dump, lanes);
        warps.items = array_with_room(warps.items, warps.count, &warps.capacity, sizeof warp);
        if (warp.multiprocessor.section && warps.count < warps.capacity)
            warps.items[warps.count++] = warp;
    }
    if (warps.count)
        qsort(warps.items, warps.count, sizeof *warps.items, compare_warps);
    return warps;
}

bool warps_share_grid(const Warp *warp, const Warp *other) {
    return warp->device == other->device && warp->grid == other->grid;
}

Warp dump_multiprocessor_error(const ElfFile *dump) {
    size_t left = MULTIPROCESSORS_MAX;
    for (size_t table = 0; (table = dump_next(dump, DUMP_MULTIPROCESSORS, table));) {
        size_t count = dump_row_count(dump, table, left);
        left -= count;
        for (DumpRow row = {table, 0}; row.index < count; row.index++) {
            if (dump_u32(dump, row, MULTIPROCESSOR_HAS_ERROR_PC))
                return (Warp){.multiprocessor = row,
                              .error_pc = dump_u64(dump, row, MULTIPROCESSOR_ERROR_PC),
                              .exception = dump_u32(dump, row, MULTIPROCESSOR_EXCEPTION)};
        }
    }
    return (Warp){0};
}

size_t dump_backtrace(const ElfFile *dump, const Warp *warp, uint64_t *addresses, size_t capacity) {
    size_t table = dump_child(dump, warp->lane, DUMP_BACKTRACE);
    size_t count = dump_row_count(dump, table, capacity);
    for (size_t i = 0; i < count; i++)
        addresses[i] = dump_u64(dump, (DumpRow){table, i}, BACKTRACE_RETURN_ADDRESS);
    return count;
}
