#include "symbolize/scopes.h"

#include "symbolize/array.h"
#include "symbolize/die.h"

#include <stdlib.h>

#define NO_SCOPE SIZE_MAX

typedef struct {
    Scopes *scopes;
    const Reader *reader;
    const RangeTables *tables;
    uint64_t last_offset;
} Walk;

static bool make_room(Scopes *scopes) {
    scopes->items =
        array_with_room(scopes->items, scopes->count, &scopes->capacity, sizeof *scopes->items);
    return scopes->count < scopes->capacity;
}

/* An inlined call is kept even with no code of its own, since those inside it may have some. */
static size_t add_scope(Walk *walk, Dwarf_Die die, size_t caller) {
    Scopes *scopes = walk->scopes;
    if (!make_room(scopes))
        return NO_SCOPE;
    if (!ranges_add(walk->tables, die, &scopes->ranges, scopes->count) && caller == NO_SCOPE)
        return NO_SCOPE;
    scopes->items[scopes->count] = (Scope){
        .die = die_offset(die),
        .origin = caller == NO_SCOPE ? die_origin(die).number : 0,
        .caller = caller,
        .call_file = die_number_or(die, DW_AT_call_file, UINT64_MAX),
        .call_line = (unsigned)die_number_or(die, DW_AT_call_line, 0),
        .lists_tail_calls = caller == NO_SCOPE && lists_tail_calls(die),
    };
    return scopes->count++;
}

static void add_call(Walk *walk, Dwarf_Die die, size_t scope) {
    Scopes *scopes = walk->scopes;
    if (call_sites_add(&scopes->calls, walk->tables, die, scope))
        return;
    const Scope *function = scopes_function(scopes, &scopes->items[scope]);
    scopes->items[function - scopes->items].lists_tail_calls = false;
}

/* Types are entered too: GCC keeps the code of lambdas and local classes inside them. */
static void add_children(Walk *walk, Dwarf_Die parent, size_t enclosing, unsigned depth) {
    if (depth > DIE_DEPTH_MAX)
        return;
    for (Dwarf_Die die = die_first_child(parent); die; die = die_advance(walk->reader, die)) {
        /* Damaged sibling links could have the same entries visited over and over. */
        if (die_offset(die) <= walk->last_offset)
            continue;
        walk->last_offset = die_offset(die);
        unsigned tag = die_tag(die);
        size_t scope = enclosing;
        if (tag == DW_TAG_subprogram)
            scope = add_scope(walk, die, NO_SCOPE);
        else if (tag == DW_TAG_inlined_subroutine && enclosing != NO_SCOPE)
            scope = add_scope(walk, die, enclosing);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            add_children(walk, die, scope, depth + 1);
        else if (scope != NO_SCOPE)
            add_call(walk, die, scope);
    }
}

void scopes_add(Scopes *scopes, const Reader *reader, Dwarf_Die unit, const RangeTables *tables) {
    add_children(&(Walk){.scopes = scopes, .reader = reader, .tables = tables}, unit, NO_SCOPE, 0);
}

void scopes_free(Scopes *scopes) {
    free(scopes->items);
    spans_free(&scopes->ranges);
    call_sites_free(&scopes->calls);
}

/* A scope is stored after all that enclose it. */
const Scope *scopes_find(const Scopes *scopes, uint64_t address) {
    const Scope *innermost = NULL;
    for (const Span *span = spans_find(&scopes->ranges, address); span;
         span = spans_find_next(&scopes->ranges, address, span))
        if (!innermost || &scopes->items[span->value] > innermost)
            innermost = &scopes->items[span->value];
    return innermost;
}

const Scope *scopes_caller(const Scopes *scopes, const Scope *scope) {
    return scope->caller == NO_SCOPE ? NULL : &scopes->items[scope->caller];
}

const Scope *scopes_function(const Scopes *scopes, const Scope *scope) {
    while (scope && scope->caller != NO_SCOPE)
        scope = scopes_caller(scopes, scope);
    return scope;
}

uint64_t scopes_start_of(const Scopes *scopes, uint64_t die, bool or_copy) {
    const Span *copy = NULL;
    for (size_t i = 0; i < scopes->ranges.count; i++) {
        const Span *range = &scopes->ranges.items[i];
        const Scope *scope = &scopes->items[range->value];
        if (scope->die == die)
            return range->start;
        if (scope->origin != die)
            continue;
        if (copy && copy->value != range->value)
            or_copy = false;
        copy = range;
    }
    return or_copy && copy ? copy->start : 0;
}
