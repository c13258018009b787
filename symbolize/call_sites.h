/* The calls that an optimizing compiler lists for the functions of one unit. */
#ifndef CUDACHECK_SYMBOLIZE_CALL_SITES_H
#define CUDACHECK_SYMBOLIZE_CALL_SITES_H

#include "symbolize/ranges.h"

typedef struct {
    uint64_t address; /* the instruction's last byte; for Clang's tail calls, its first */
    uint64_t callee;  /* the offset of its entry; 0 for an indirect call */
    size_t scope;     /* the index of the one that makes the call */
    bool is_tail;
} CallSite;

typedef struct {
    CallSite *items;
    size_t count;
    size_t capacity;
} CallSites;

/* Adds a DW_TAG_call_site or DW_TAG_GNU_call_site. False when memory runs out. */
bool call_sites_add(CallSites *sites, const RangeTables *tables, Dwarf_Die die, size_t scope);
void call_sites_free(CallSites *sites);

/* The ordinary call that ends at `address`, or NULL. */
const CallSite *call_sites_find(const CallSites *sites, uint64_t address);

/* Whether the entry of a function claims to list every tail call that it makes. */
bool lists_tail_calls(Dwarf_Die function);

#endif
