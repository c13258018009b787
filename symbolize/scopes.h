/* The functions of one unit, and the calls that were inlined into them, by address. */
#ifndef CUDACHECK_SYMBOLIZE_SCOPES_H
#define CUDACHECK_SYMBOLIZE_SCOPES_H

#include "symbolize/ranges.h"

typedef struct {
    uint64_t die;  /* its offset */
    size_t caller; /* for scopes_caller */
    uint64_t call_file;
    unsigned call_line;
} Scope;

typedef struct {
    Scope *items;
    size_t count;
    size_t capacity;
    Spans ranges;
} Scopes;

/* Fills zeroed `scopes` with as much as can be read. */
void scopes_read(Scopes *scopes, const Reader *reader, Dwarf_Die unit, const RangeTables *tables);
void scopes_free(Scopes *scopes);

/* The innermost scope that holds `address`, or NULL. */
const Scope *scopes_find(const Scopes *scopes, uint64_t address);

/* The scope that `scope` was inlined into, or NULL when it is a real function. */
const Scope *scopes_caller(const Scopes *scopes, const Scope *scope);

#endif
