#include "symbolize/ranges.h"

#include "symbolize/die.h"

enum {
    ADDRESS_SIZE = 8
};

typedef struct {
    const RangeTables *tables;
    Spans *spans;
    uint64_t value;
    uint64_t base;
    bool base_dropped;
} Collector;

static uint64_t indexed_address(const RangeTables *tables, uint64_t index) {
    Bytes addresses = tables->addresses;
    return bytes_number_at(&addresses, index, ADDRESS_SIZE);
}

static uint64_t address_of(const RangeTables *tables, DieValue value) {
    return form_is_address_index(value.form) ? indexed_address(tables, value.number) : value.number;
}

uint64_t ranges_address(const RangeTables *tables, Dwarf_Die die, unsigned attribute) {
    return address_of(tables, die_value(die, attribute));
}

RangeTables range_tables_of_unit(Reader *reader, const UnitHeader *unit, const Spans *code) {
    RangeTables tables = {.code = code, .version = unit->version, .offset_size = unit->offset_size};
    uint64_t first_address = die_number_or(unit->root, DW_AT_addr_base,
                                           die_number_or(unit->root, DW_AT_GNU_addr_base, 0));
    tables.addresses = bytes_from(section_contents(&reader->sections[DEBUG_ADDR]), first_address);
    tables.lists =
        section_contents(&reader->sections[unit->version < 5 ? DEBUG_RANGES : DEBUG_RNGLISTS]);
    tables.list_index = bytes_from(tables.lists, die_number_or(unit->root, DW_AT_rnglists_base, 0));
    tables.base_address = ranges_address(&tables, unit->root, DW_AT_low_pc);
    return tables;
}

RangeTables range_tables_of_split_unit(const RangeTables *tables, Dwarf_Die skeleton,
                                       Reader *split) {
    RangeTables result = *tables;
    if (tables->version < 5) {
        result.lists = bytes_from(tables->lists, die_number_or(skeleton, DW_AT_GNU_ranges_base, 0));
    } else {
        size_t header_size = tables->offset_size == 8 ? 20 : 12;
        result.lists = section_contents(&split->sections[DEBUG_RNGLISTS]);
        result.list_index = bytes_from(result.lists, header_size);
    }
    return result;
}

static void add(Collector *collector, uint64_t start, uint64_t end) {
    if (spans_find(collector->tables->code, start))
        spans_add(collector->spans, start, end, collector->value);
}

static void add_relative(Collector *collector, uint64_t start, uint64_t end) {
    if (!collector->base_dropped)
        add(collector, collector->base + start, collector->base + end);
}

static void set_base(Collector *collector, uint64_t base) {
    collector->base = base;
    /* In DWARF 4, a base of 0 may also announce absolute addresses. */
    bool absolute = !base && collector->tables->version < 5;
    collector->base_dropped = !absolute && !spans_find(collector->tables->code, base);
}

static void add_version_4_list(Collector *collector, Bytes list) {
    for (;;) {
        uint64_t start = bytes_take_number(&list, ADDRESS_SIZE);
        uint64_t end = bytes_take_number(&list, ADDRESS_SIZE);
        if (list.failed || (!start && !end))
            return;
        if (start == UINT64_MAX)
            set_base(collector, end);
        else
            add_relative(collector, start, end);
    }
}

static uint64_t take_address(const Collector *collector, Bytes *list, bool indexed) {
    return indexed ? indexed_address(collector->tables, bytes_take_uleb128(list))
                   : bytes_take_number(list, ADDRESS_SIZE);
}

/* False at the end of the list. */
static bool add_version_5_entry(Collector *collector, Bytes *list) {
    uint64_t kind = bytes_take_number(list, 1);
    uint64_t start;
    switch (kind) {
    case DW_RLE_base_address:
    case DW_RLE_base_addressx:
        set_base(collector, take_address(collector, list, kind == DW_RLE_base_addressx));
        return true;
    case DW_RLE_start_end:
    case DW_RLE_startx_endx:
        start = take_address(collector, list, kind == DW_RLE_startx_endx);
        add(collector, start, take_address(collector, list, kind == DW_RLE_startx_endx));
        return true;
    case DW_RLE_start_length:
    case DW_RLE_startx_length:
        start = take_address(collector, list, kind == DW_RLE_startx_length);
        add(collector, start, start + bytes_take_uleb128(list));
        return true;
    case DW_RLE_offset_pair:
        start = bytes_take_uleb128(list);
        add_relative(collector, start, bytes_take_uleb128(list));
        return true;
    default:
        return false;
    }
}

static Bytes find_list(const RangeTables *tables, DieValue ranges) {
    if (ranges.form != DW_FORM_rnglistx)
        return bytes_from(tables->lists, ranges.number);
    Bytes index = tables->list_index;
    uint64_t offset = bytes_number_at(&index, ranges.number, tables->offset_size);
    return bytes_from(index, offset);
}

static void add_list(Collector *collector, Bytes list) {
    if (collector->tables->version < 5)
        add_version_4_list(collector, list);
    else
        while (add_version_5_entry(collector, &list))
            ;
}

static void add_single_range(Collector *collector, Dwarf_Die die) {
    DieValue high = die_value(die, DW_AT_high_pc);
    if (!high.form)
        return;
    uint64_t start = ranges_address(collector->tables, die, DW_AT_low_pc);
    bool is_address = high.form == DW_FORM_addr || form_is_address_index(high.form);
    add(collector, start, is_address ? address_of(collector->tables, high) : start + high.number);
}

bool ranges_add(const RangeTables *tables, Dwarf_Die die, Spans *spans, uint64_t value) {
    Collector collector = {
        .tables = tables, .spans = spans, .value = value, .base = tables->base_address};
    size_t count = spans->count;
    DieValue ranges = die_value(die, DW_AT_ranges);
    if (ranges.form)
        add_list(&collector, find_list(tables, ranges));
    else
        add_single_range(&collector, die);
    return spans->count > count;
}
