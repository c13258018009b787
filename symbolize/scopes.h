/* The functions of one unit, and the calls that were inlined into them, by address. */
#ifndef CUDACHECK_SYMBOLIZE_SCOPES_H
#define CUDACHECK_SYMBOLIZE_SCOPES_H

#include "symbolize/call_sites.h"

typedef struct {
    uint64_t die;    /* its offset */
    uint64_t origin; /* that of the entry that it is a copy or the definition of, or 0 */
    size_t caller;   /* for scopes_caller */
    uint64_t call_file;
    unsigned call_line;
    bool lists_tail_calls;
} Scope;

typedef struct {
    Scope *items;
    size_t count;
    size_t capacity;
    Spans ranges;
    CallSites calls;
} Scopes;

/* Adds as much as can be read to `scopes`, which starts zeroed. Sort its ranges before a search. */
void scopes_add(Scopes *scopes, const Reader *reader, Dwarf_Die unit, const RangeTables *tables);
void scopes_free(Scopes *scopes);

/* The innermost scope that holds `address`, or NULL. */
const Scope *scopes_find(const Scopes *scopes, uint64_t address);

/* The scope that `scope` was inlined into, or NULL when it is a real function. */
const Scope *scopes_caller(const Scopes *scopes, const Scope *scope);

/* The real function that `scope` is or lies in. Accepts NULL. */
const Scope *scopes_function(const Scopes *scopes, const Scope *scope);

/* Where some code of the function with the entry at offset `die` starts, or 0. With `or_copy`, an
 * entry with no code stands for its copy, if it has just one. */
uint64_t scopes_start_of(const Scopes *scopes, uint64_t die, bool or_copy);

#endif
