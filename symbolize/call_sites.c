#include "symbolize/call_sites.h"

#include "symbolize/array.h"
#include "symbolize/die.h"

#include <stdlib.h>

static bool make_room(CallSites *sites) {
    sites->items =
        array_with_room(sites->items, sites->count, &sites->capacity, sizeof *sites->items);
    return sites->count < sites->capacity;
}

static uint64_t address_of_call(const RangeTables *tables, Dwarf_Die die) {
    uint64_t next = ranges_address(tables, die, DW_AT_call_return_pc);
    if (!next)
        next = ranges_address(tables, die, DW_AT_low_pc);
    return next ? next - 1 : ranges_address(tables, die, DW_AT_call_pc);
}

bool call_sites_add(CallSites *sites, const RangeTables *tables, Dwarf_Die die, size_t scope) {
    if (!make_room(sites))
        return false;
    DieValue callee = die_value(die, DW_AT_call_origin);
    if (!callee.form)
        callee = die_value(die, DW_AT_abstract_origin);
    sites->items[sites->count++] = (CallSite){
        .address = address_of_call(tables, die),
        .callee = callee.form == DW_FORM_GNU_ref_alt ? 0 : callee.number,
        .scope = scope,
        .is_tail = die_flag(die, DW_AT_call_tail_call) || die_flag(die, DW_AT_GNU_tail_call),
    };
    return true;
}

void call_sites_free(CallSites *sites) {
    free(sites->items);
}

const CallSite *call_sites_find(const CallSites *sites, uint64_t address) {
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i].address == address && !sites->items[i].is_tail)
            return &sites->items[i];
    return NULL;
}

bool lists_tail_calls(Dwarf_Die function) {
    return die_flag(function, DW_AT_call_all_calls) ||
           die_flag(function, DW_AT_call_all_tail_calls) ||
           die_flag(function, DW_AT_GNU_all_call_sites) ||
           die_flag(function, DW_AT_GNU_all_tail_call_sites);
}
