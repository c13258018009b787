/* The addresses that an entry covers. The lists are decoded here because those of a split unit draw
 * on two files, which only recent releases of libdwarf get right. */
#ifndef CUDACHECK_SYMBOLIZE_RANGES_H
#define CUDACHECK_SYMBOLIZE_RANGES_H

#include "symbolize/reader.h"
#include "symbolize/spans.h"

/* What the entries of one unit are read against. */
typedef struct {
    const Spans *code;
    unsigned version;
    unsigned offset_size;
    uint64_t base_address;
    Bytes addresses;  /* the unit's part of .debug_addr */
    Bytes lists;      /* what DW_AT_ranges is an offset into */
    Bytes list_index; /* what DW_FORM_rnglistx is an index into */
} RangeTables;

/* `code` holds the binary's executable sections. The linker leaves the entries of functions that it
 * dropped, at addresses near 0 that real code may also have; ranges that start outside `code` are
 * taken for those. */
RangeTables range_tables_of_unit(Reader *reader, const UnitHeader *unit, const Spans *code);

/* The tables for the split unit in `split`, from those of its skeleton. */
RangeTables range_tables_of_split_unit(const RangeTables *tables, Dwarf_Die skeleton,
                                       Reader *split);

/* The address that an attribute holds, or 0. */
uint64_t ranges_address(const RangeTables *tables, Dwarf_Die die, unsigned attribute);

/* Adds the entry's ranges to `spans` with this value. False when it has none. */
bool ranges_add(const RangeTables *tables, Dwarf_Die die, Spans *spans, uint64_t value);

#endif
