#include "report/dump_reply.h"

#include <stdlib.h>

#include "common/register_file.h"
#include "report/device_stack.h"
#include "report/exception.h"
#include "report/record.h"
#include "report/stuck.h"
#include "report/text.h"

enum {
    HUNG_GRIDS_MAX = 4,
    BLOCK_THREADS_MAX = 1 << 16,
};

static json_t *triple(Dimensions value) {
    return json_pack("[III]", (json_int_t)value.x, (json_int_t)value.y, (json_int_t)value.z);
}

static json_t *thread_at(uint64_t index, Dimensions size) {
    return triple((Dimensions){(uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y),
                               (uint32_t)(index / size.x / size.y)});
}

/* A warp's own number is only its slot in the multiprocessor. */
static void add_threads(json_t *device, Dimensions thread, Dimensions size) {
    uint64_t layer = (uint64_t)size.x * size.y;
    if (thread.x >= size.x || thread.y >= size.y || thread.z >= size.z || layer > BLOCK_THREADS_MAX)
        return;
    uint64_t warp = (thread.z * layer + (uint64_t)thread.y * size.x + thread.x) / WARP_SIZE;
    uint64_t first = warp * WARP_SIZE;
    uint64_t end = first + WARP_SIZE < layer * size.z ? first + WARP_SIZE : layer * size.z;
    json_object_set_new(device, "warp", json_integer((json_int_t)warp));
    json_object_set_new(device, "threads",
                        json_pack("[oo]", thread_at(first, size), thread_at(end - 1, size)));
}

/* `warp_count` is 0 when `warp` is only a multiprocessor's record of one. */
static json_t *describe(const ElfFile *dump, const Grid *grid, const Warp *warp, uint64_t address,
                        size_t warp_count) {
    json_t *device = json_pack("{so}", "stack", device_stack(dump, grid, warp, address));
    if (warp_count) {
        json_object_set_new(device, "block", triple(warp->block));
        json_object_set_new(device, "warps", json_integer((json_int_t)warp_count));
    }
    if (warp->lane.section)
        add_threads(device, warp->thread, grid->block_size);
    bool has_lines = cubin_has_line(grid->cubin, grid->entry) ||
                     (cubin_symbol(grid->cubin, address) && cubin_has_line(grid->cubin, address));
    json_object_set_new(device, "has_lines", json_boolean(has_lines));
    return device;
}

static void write_launch(const Grid *grid, FILE *out) {
    fprintf(out, "grid %u %u %u\nblock %u %u %u\narguments ", grid->size.x, grid->size.y,
            grid->size.z, grid->block_size.x, grid->block_size.y, grid->block_size.z);
    for (size_t i = 0; i < grid->arguments.size; i++)
        fprintf(out, "%02x", grid->arguments.data[i]);
    fputc('\n', out);
}

/* Takes over `device`. */
static bool write_grid(const Grid *grid, json_t *device, FILE *out) {
    if (!device)
        return false;
    fputs("kernel ", out);
    text_write(out, cubin_symbol(grid->cubin, grid->entry));
    fputc('\n', out);
    if (grid->size.x)
        write_launch(grid, out);
    fputs("device ", out);
    bool done = record_write(device, out);
    json_decref(device);
    return done;
}

/* An address is the best evidence, and a trap the weakest: other warps may trap meanwhile. */
static int rank_of(const Warp *warp) {
    return 4 * (warp->error_pc != 0) + 2 * (warp->exception != 0) + warp->is_trapped;
}

static const Warp *find_faulted(const Warps *warps) {
    const Warp *best = NULL;
    for (size_t i = 0; i < warps->count; i++) {
        if (rank_of(&warps->items[i]) > (best ? rank_of(best) : 0))
            best = &warps->items[i];
    }
    return best;
}

static size_t count_faulted(const Warps *warps, const Warp *guilty) {
    size_t count = 0;
    for (size_t i = 0; i < warps->count; i++)
        count += warps_share_grid(&warps->items[i], guilty) && rank_of(&warps->items[i]);
    return count;
}

static bool stops_at_once(const Warp *warp) {
    return !warp->error_pc &&
           (warp->is_in_driver || warp->exception == EXCEPTION_ASSERT || !warp->exception);
}

static const char *words_for(const Grid *grid, const Warp *warp) {
    if (stops_at_once(warp) && !warp->exception)
        return "trap";
    bool ran_no_code = warp->exception == EXCEPTION_ILLEGAL_INSTRUCTION && warp->error_pc &&
                       !cubin_symbol(grid->cubin, warp->error_pc);
    return exception_words(ran_no_code ? EXCEPTION_INVALID_PC : warp->exception);
}

/* With no error address there is only the lane's PC. An assert, a trap or a call into the
 * driver leaves it on the next instruction; after any other error it has run on. */
static bool write_faulted(const ElfFile *dump, Grid grid, const Warp *warp, size_t count,
                          FILE *out) {
    if (!grid.cubin)
        return false;
    json_t *device =
        describe(dump, &grid, warp, warp->error_pc ? warp->error_pc : warp->pc - 1, count);
    record_set_text(device, "exception", words_for(&grid, warp));
    if (!warp->error_pc && !stops_at_once(warp))
        json_object_set_new(device, "approximate", json_true());
    bool done = write_grid(&grid, device, out);
    cubin_close(grid.cubin);
    return done;
}

static bool write_fault(const ElfFile *dump, const Warps *warps, FILE *out) {
    const Warp *faulted = find_faulted(warps);
    bool is_exact = faulted && (faulted->error_pc || stops_at_once(faulted));
    Warp error = is_exact ? (Warp){0} : dump_multiprocessor_error(dump);
    if (error.error_pc)
        return write_faulted(dump, dump_grid_behind(dump, &error), &error, 0, out);
    return faulted && write_faulted(dump, dump_grid_of(dump, faulted), faulted,
                                    count_faulted(warps, faulted), out);
}

static bool write_hung(const ElfFile *dump, const Warp *warps, size_t count, FILE *out) {
    Grid grid = dump_grid_of(dump, warps);
    Stuck stuck = grid.cubin ? stuck_find(&grid, warps, count) : (Stuck){0};
    bool done = false;
    if (stuck.warp) {
        json_t *device = describe(dump, &grid, stuck.warp, stuck.address, stuck.warp_count);
        if (stuck.is_at_barrier)
            json_object_set_new(device, "at_barrier", json_true());
        done = write_grid(&grid, device, out);
    }
    cubin_close(grid.cubin);
    return done;
}

static bool write_hang(const ElfFile *dump, const Warps *warps, FILE *out) {
    bool done = false;
    for (size_t first = 0, grids = 0; first < warps->count && grids < HUNG_GRIDS_MAX; grids++) {
        size_t end = first + 1;
        while (end < warps->count && warps_share_grid(&warps->items[first], &warps->items[end]))
            end++;
        done |= write_hung(dump, &warps->items[first], end - first, out);
        first = end;
    }
    return done;
}

bool dump_reply_write(const char *path, bool is_hang, FILE *out) {
    ElfFile *dump = dump_open(path);
    if (!dump)
        return false;
    Warps warps = dump_warps(dump);
    bool done = is_hang ? write_hang(dump, &warps, out) : write_fault(dump, &warps, out);
    free(warps.items);
    elf_file_close(dump);
    return done;
}
