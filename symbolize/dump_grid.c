#include "symbolize/dump_grid.h"

/* Offsets of fields in a row. */
enum {
    GRID_ID = 0,
    GRID_ENTRY = 24,
    GRID_SIZE = 72,
    GRID_BLOCK_SIZE = 84,
};

enum {
    GRIDS_MAX = 1 << 12,
    ARGUMENT_BYTES_MAX = 1 << 15,
};

/* A process has one address space for all its devices and contexts. */
static Cubin *open_cubin_at(const ElfFile *dump, uint64_t address) {
    /* In a damaged dump, every section could claim the same large image. */
    size_t left = dump->contents.size;
    for (size_t i = 0; address && (i = dump_next(dump, DUMP_RELOCATED_CUBIN, i));) {
        Bytes image = dump_contents(dump, i);
        if (image.size > left)
            continue;
        left -= image.size;
        Cubin *cubin = cubin_open(image);
        if (cubin && cubin_function_start(cubin, address))
            return cubin;
        cubin_close(cubin);
    }
    return NULL;
}

static size_t grids_of(const ElfFile *dump, const Warp *warp) {
    DumpRow device = dump_parent(dump, warp->multiprocessor.section, DUMP_DEVICES);
    return dump_child(dump, device, DUMP_GRIDS);
}

static Grid read_grid(const ElfFile *dump, DumpRow row, Cubin *cubin) {
    Bytes arguments = dump_contents(dump, dump_child(dump, row, DUMP_PARAMETERS));
    uint64_t entry = dump_u64(dump, row, GRID_ENTRY);
    return (Grid){
        .cubin = cubin ? cubin : open_cubin_at(dump, entry),
        .entry = entry,
        .size = dump_dimensions(dump, row, GRID_SIZE),
        .block_size = dump_dimensions(dump, row, GRID_BLOCK_SIZE),
        .arguments = arguments.size <= ARGUMENT_BYTES_MAX ? arguments : (Bytes){0},
    };
}

Grid dump_grid_of(const ElfFile *dump, const Warp *warp) {
    DumpRow row = {grids_of(dump, warp), 0};
    for (; row.index < dump_row_count(dump, row.section, GRIDS_MAX); row.index++) {
        if (dump_u64(dump, row, GRID_ID) == warp->grid)
            return read_grid(dump, row, NULL);
    }
    return (Grid){0};
}

static DumpRow find_only_grid(const ElfFile *dump, size_t table, const Spans *kernels) {
    DumpRow found = {0};
    for (DumpRow row = {table, 0}; row.index < dump_row_count(dump, table, GRIDS_MAX);
         row.index++) {
        if (!spans_find(kernels, dump_u64(dump, row, GRID_ENTRY)))
            continue;
        if (found.section)
            return (DumpRow){0};
        found = row;
    }
    return found;
}

Grid dump_grid_behind(const ElfFile *dump, const Warp *error) {
    Cubin *cubin = open_cubin_at(dump, error->error_pc);
    if (!cubin)
        return (Grid){0};
    Spans kernels = cubin_kernels_reaching(cubin, error->error_pc);
    DumpRow row = find_only_grid(dump, grids_of(dump, error), &kernels);
    uint64_t entry = kernels.count == 1 ? kernels.items[0].start : 0;
    spans_free(&kernels);
    return row.section ? read_grid(dump, row, cubin) : (Grid){.cubin = cubin, .entry = entry};
}
