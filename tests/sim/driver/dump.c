#include "tests/sim/driver/dump.h"

#include "tests/sim/driver/code.h"
#include "tests/sim/driver/cubin.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"

#include <stdlib.h>
#include <string.h>

#define CODE_ADDRESS 0x7e005b7a0a00ULL

enum {
    MACHINE_CUDA = 190,
    ABI_CUDA = 0x33,
    ABI_VERSION = 7,
    GRID_ID = 3,
    GRID_ACTIVE = 2,
    PARAMETERS_OFFSET = 0x210,
    EXCEPTION_MISALIGNED = 6,
    EXCEPTION_ASSERT = 12,
    EXCEPTION_ILLEGAL_ADDRESS = 14,
};

// Section types, from SHT_LOUSER.
enum table {
    IMAGE = 7,
    BACKTRACE,
    DEVICES,
    CONTEXTS,
    MULTIPROCESSORS,
    GRIDS,
    BLOCKS,
    WARPS,
    LANES,
    MODULES,
    PARAMETERS = 18,
};

// A row is written as 32-bit words, and a 64-bit field takes two.
#define WIDE(value) (uint32_t)(uint64_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define ADD_ROW(dump, name, table, parent, row)                                                    \
    add(dump, ".cudbg." name, SHT_LOUSER + (table), parent, row, sizeof(row), sizeof(row))

struct stop {
    uint32_t exception;
    uint64_t error_pc; // 0 if there is none
    uint64_t next_offset;
};

// Every table has one row, so a section always belongs to row 0 of its parent.
static size_t add(struct dump *dump, const char *name, uint32_t type, size_t parent,
                  const void *data, size_t size, size_t row_size) {
    size_t index = dump->header.e_shnum++;
    size_t name_offset = dump->names_size;
    memcpy(dump->names + name_offset, name, strlen(name) + 1);
    dump->names_size += strlen(name) + 1;
    if (data == dump->names)
        size = dump->names_size;
    dump->contents[index] = copy_or_abort(data, size);
    dump->sections[index] = (Elf64_Shdr){.sh_name = name_offset,
                                         .sh_type = type,
                                         .sh_offset = dump->header.e_shoff,
                                         .sh_size = size,
                                         .sh_link = parent,
                                         .sh_entsize = row_size};
    dump->header.e_shoff += size;
    return index;
}

static struct stop stop_of(const struct kernel *kernel, CUresult fault) {
    size_t offset = code_played_offset(kernel);
    if (!fault)
        return (struct stop){0, 0, offset};
    if (fault == CUDA_ERROR_ASSERT)
        return (struct stop){EXCEPTION_ASSERT, 0, offset + INSTRUCTION_SIZE};
    bool is_misaligned = fault == CUDA_ERROR_MISALIGNED_ADDRESS;
    return (struct stop){is_misaligned ? EXCEPTION_MISALIGNED : EXCEPTION_ILLEGAL_ADDRESS,
                         CODE_ADDRESS + offset, offset + INSTRUCTION_SIZE};
}

static void add_module(struct dump *dump, size_t contexts, const struct kernel *kernel) {
    const uint32_t module[2] = {WIDE(kernel->module)};
    size_t modules = ADD_ROW(dump, "modtbl.dev0.ctx0", MODULES, contexts, module);
    const char *cubin = kernel->module->image.cubin;
    if (!cubin)
        return;
    size_t image = add(dump, ".cudbg.relfimg.dev0.ctx0", SHT_LOUSER + IMAGE, modules, cubin,
                       cubin_size(cubin), 0);
    code_relocate(dump->contents[image], kernel->name, CODE_ADDRESS);
}

static void add_grid(struct dump *dump, size_t devices, const struct context *context,
                     const struct launch *launch) {
    const struct kernel *kernel = launch->kernel;
    const uint32_t grid[34] = {WIDE(GRID_ID),
                               WIDE(context),
                               WIDE(kernel->function),
                               WIDE(CODE_ADDRESS),
                               WIDE(kernel->module),
                               WIDE(0),
                               WIDE(PARAMETERS_OFFSET),
                               2,
                               0,
                               GRID_ACTIVE,
                               32,
                               launch->grid[0],
                               launch->grid[1],
                               launch->grid[2],
                               launch->block[0],
                               launch->block[1],
                               launch->block[2]};
    size_t grids = ADD_ROW(dump, "gridtbl.dev0", GRIDS, devices, grid);
    add(dump, ".cudbg.param.dev0.grid0", SHT_LOUSER + PARAMETERS, grids, launch->arguments,
        launch->size, 0);
}

// It holds the first thread of the first block.
static void add_warp(struct dump *dump, size_t multiprocessors, struct stop stop) {
    const uint32_t block[14] = {WIDE(GRID_ID)};
    const uint32_t warp[16] = {WIDE(stop.error_pc), 0, 1, 1, 0, stop.error_pc != 0, 0, 32};
    const uint32_t lane[14] = {
        WIDE(CODE_ADDRESS + stop.next_offset), WIDE(stop.next_offset), 0, 0, 0, 0, stop.exception};
    size_t blocks = ADD_ROW(dump, "ctatbl.dev0.sm0", BLOCKS, multiprocessors, block);
    size_t warps = ADD_ROW(dump, "wptbl.dev0.sm0.cta0", WARPS, blocks, warp);
    size_t lanes = ADD_ROW(dump, "lntbl.dev0.sm0.cta0.wp0", LANES, warps, lane);
    add(dump, ".cudbg.bt.dev0.sm0.cta0.wp0.ln0", SHT_LOUSER + BACKTRACE, lanes, "", 0, 24);
}

static void add_launch(struct dump *dump, size_t devices, const struct context *context,
                       const struct launch *launch, CUresult fault) {
    struct stop stop = stop_of(launch->kernel, fault);
    const uint32_t multiprocessor[12] = {0, 0, stop.exception, stop.error_pc != 0,
                                         WIDE(stop.error_pc)};
    size_t multiprocessors = ADD_ROW(dump, "smtbl.dev0", MULTIPROCESSORS, devices, multiprocessor);
    // A warp does not wait for its store, so it has exited by the time that faults.
    if (launch->kernel->role == ROLE_STORE || launch->kernel->role == ROLE_FAULT)
        return;
    add_grid(dump, devices, context, launch);
    add_warp(dump, multiprocessors, stop);
}

void dump_make(struct dump *dump, const struct context *context, const struct launch *launch,
               CUresult fault) {
    static const char strings[] = "\0sm_90\0Simulated GPU";
    *dump = (struct dump){.names_size = 1};
    dump->header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                            ELFDATA2LSB, EV_CURRENT, ABI_CUDA, ABI_VERSION},
                                .e_type = ET_CORE,
                                .e_machine = MACHINE_CUDA,
                                .e_version = EV_CURRENT,
                                .e_shoff = sizeof(Elf64_Ehdr),
                                .e_ehsize = sizeof(Elf64_Ehdr),
                                .e_shentsize = sizeof(Elf64_Shdr),
                                .e_shnum = 1};
    const uint32_t device[22] = {WIDE(7),
                                 WIDE(7),
                                 WIDE(1),
                                 context->device,
                                 DEVICE_FIRST_PCI_BUS + context->device,
                                 0,
                                 1,
                                 64,
                                 32,
                                 255,
                                 8,
                                 DEVICE_ARCHITECTURE / 10,
                                 DEVICE_ARCHITECTURE % 10,
                                 INSTRUCTION_SIZE};
    const uint32_t context_row[10] = {WIDE(context)};
    size_t devices = ADD_ROW(dump, "devtbl", DEVICES, 0, device);
    size_t contexts = ADD_ROW(dump, "ctxtbl.dev0", CONTEXTS, devices, context_row);
    if (launch) {
        add_module(dump, contexts, launch->kernel);
        add_launch(dump, devices, context, launch, fault);
    }
    add(dump, ".strtab", SHT_STRTAB, 0, strings, sizeof strings, 0);
    dump->header.e_shstrndx = add(dump, ".shstrtab", SHT_STRTAB, 0, dump->names, 0, 0);
}

void dump_release(struct dump *dump) {
    for (size_t i = 0; i < dump->header.e_shnum; i++)
        free(dump->contents[i]);
}
