#include "instrument/ptx/scope.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMBER_DIGIT_LIMIT = 9
};

PtxScope *ptx_scope_open(PtxModule *module, PtxScope *parent, PtxFunction *function) {
    PtxScope *scope = ptx_allocate(module, 1, sizeof *scope);
    *scope = (PtxScope){.parent = parent, .function = function, .depth = parent->depth + 1};
    return scope;
}

/* The module may have been rewritten before. */
static void keep_clear_of(PtxModule *module, const char *name) {
    if (strncmp(name + 1, "ck", 2) != 0 || !isdigit((unsigned char)name[3]))
        return;
    uint64_t number = strtoull(name + 3, NULL, 10);
    if (number < INT64_MAX && number >= module->contents->fresh_count)
        module->contents->fresh_count = number + 1;
}

const char *ptx_fresh_name(PtxModule *module, char sign) {
    return ptx_format(module, "%cck%" PRIu64 "_", sign, module->contents->fresh_count++);
}

PtxSymbol *ptx_scope_add(PtxModule *module, PtxScope *scope, Word name, PtxSymbol pattern) {
    PtxEntry *entry = ptx_table_entry(module, &scope->symbols, name);
    PtxSymbol *symbol = entry->value = ptx_allocate(module, 1, sizeof *symbol);
    *symbol = pattern;
    symbol->name = entry->key;
    if (symbol->space == SPACE_REGISTER && scope->function)
        symbol->index = scope->function->register_count++;
    keep_clear_of(module, symbol->name);
    return symbol;
}

void ptx_scope_bind(PtxModule *module, PtxScope *scope, PtxSymbol *symbol) {
    ptx_table_entry(module, &scope->symbols, word_of(symbol->name))->value = symbol;
}

void ptx_scope_bind_range(PtxModule *module, PtxScope *scope, PtxDeclaration *range) {
    ptx_table_entry(module, &scope->ranges, word_of(range->symbol->name))->value = range;
    keep_clear_of(module, range->symbol->name);
}

/* ptxas takes all the digits at the end as the number, so %r01 is %r1. */
static PtxSymbol *find_member(PtxModule *module, PtxScope *scope, Word name) {
    Word stem = name;
    while (stem.length && isdigit((unsigned char)stem.start[stem.length - 1]))
        stem.length--;
    if (stem.length == name.length || name.length - stem.length > MEMBER_DIGIT_LIMIT)
        return NULL;
    uint32_t number = 0;
    for (size_t i = stem.length; i < name.length; i++)
        number = 10 * number + (uint32_t)(name.start[i] - '0');
    PtxDeclaration *range = ptx_table_get(&scope->ranges, stem);
    if (!range || number >= range->count)
        return NULL;
    if (name.start[stem.length] == '0' && name.length - stem.length > 1) {
        const char *plain = ptx_format(module, "%s%" PRIu32, range->symbol->name, number);
        return ptx_scope_find(module, scope, word_of(plain));
    }
    PtxSymbol *member = ptx_scope_add(module, scope, name, *range->symbol);
    ptx_list_add(module, &range->members, member);
    return member;
}

PtxSymbol *ptx_scope_find(PtxModule *module, PtxScope *scope, Word name) {
    for (; scope; scope = scope->parent) {
        PtxSymbol *symbol = ptx_table_get(&scope->symbols, name);
        if (!symbol && scope->ranges.count)
            symbol = find_member(module, scope, name);
        if (symbol)
            return symbol;
    }
    return NULL;
}

/* Whether PTX itself defines it, as it does %tid.x and _. */
static bool is_built_in(const char *name) {
    static const char *const families[] = {"%cluster", "%lanemask_",   "%clock",         "%pm",
                                           "%envreg",  "%globaltimer", "%reserved_smem_"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strncmp(name, families[i], strlen(families[i])) == 0)
            return true;
    return ptx_word_in((Word){name, strcspn(name, ".")},
                       "_ %tid %ntid %ctaid %nctaid %laneid %warpid %nwarpid %smid %nsmid %gridid "
                       "%nclusterid %is_explicit_cluster %total_smem_size %aggr_smem_size "
                       "%dynamic_smem_size %current_graph_exec WARP_SZ generic");
}

bool ptx_resolve(PtxModule *module, PtxScope *scope, PtxOperand *operand, bool with_labels) {
    bool is_whole = true;
    for (size_t i = 0; i < operand->count; i++)
        is_whole &= ptx_resolve(module, scope, &operand->items[i], with_labels);
    bool has_name = operand->kind == OPERAND_NAME || operand->kind == OPERAND_ADDRESS;
    if (!has_name || !operand->text)
        return is_whole;
    Word name = {operand->text, strcspn(operand->text, ".")};
    PtxSymbol *symbol = ptx_scope_find(module, scope, name);
    if (!symbol)
        return is_built_in(operand->text);
    if (symbol->kind == SYMBOL_LABEL && !with_labels)
        return false;
    operand->symbol = symbol;
    if (operand->text[name.length])
        operand->suffix = operand->text + name.length;
    operand->text = NULL;
    return true;
}
