/* The tables of a GPU core dump. Each is an ELF section that belongs to one row of another:
 * sh_link names that table, and sh_info the row. Rows grow with the driver's version. */
#ifndef CUDACHECK_SYMBOLIZE_DUMP_TABLE_H
#define CUDACHECK_SYMBOLIZE_DUMP_TABLE_H

#include "symbolize/elf_file.h"

/* Section types, less SHT_LOUSER. */
typedef enum {
    DUMP_RELOCATED_CUBIN = 7,
    DUMP_BACKTRACE = 8,
    DUMP_DEVICES = 9,
    DUMP_MULTIPROCESSORS = 11,
    DUMP_GRIDS = 12,
    DUMP_BLOCKS = 13,
    DUMP_WARPS = 14,
    DUMP_LANES = 15,
    DUMP_PARAMETERS = 18,
} DumpType;

/* A row of a table. Section 0 is none, and reads as zeros. */
typedef struct {
    size_t section;
    size_t index;
} DumpRow;

typedef struct {
    uint32_t x, y, z;
} Dimensions;

/* NULL unless `path` is a GPU core dump whose table of sections is whole. */
ElfFile *dump_open(const char *path);

/* The first section of this type after `previous`; 0 when there is none. */
size_t dump_next(const ElfFile *dump, DumpType type, size_t previous);

/* The section of this type that belongs to `row`, or 0. It searches the whole dump. */
size_t dump_child(const ElfFile *dump, DumpRow row, DumpType type);

/* The row that `section` belongs to; none unless that is in a table of this type. */
DumpRow dump_parent(const ElfFile *dump, size_t section, DumpType type);

Bytes dump_contents(const ElfFile *dump, size_t section);

/* At most `most`, so that damage cannot make every table as long as the file. */
size_t dump_row_count(const ElfFile *dump, size_t section, size_t most);

/* A field at its offset in bytes; 0 when this driver's rows end before it. */
uint32_t dump_u32(const ElfFile *dump, DumpRow row, size_t offset);
uint64_t dump_u64(const ElfFile *dump, DumpRow row, size_t offset);
Dimensions dump_dimensions(const ElfFile *dump, DumpRow row, size_t offset);

#endif
