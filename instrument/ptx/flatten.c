#include "instrument/ptx/flatten.h"

#include "instrument/ptx/call_scope.h"
#include "instrument/ptx/scope.h"

#include <string.h>

static void rename_range(PtxFunction *function, PtxDeclaration *range) {
    PtxModule *module = function->module;
    size_t stem_length = strlen(range->symbol->name);
    range->symbol->name = ptx_fresh_name(module, '%');
    ptx_scope_bind_range(module, function->heading->body, range);
    for (size_t i = 0; i < range->members.count; i++) {
        PtxSymbol *member = range->members.items[i];
        member->name = ptx_format(module, "%s%s", range->symbol->name, member->name + stem_length);
        ptx_scope_bind(module, function->heading->body, member);
    }
}

/* A label or a variable keeps its name where it can: debug sections and reports use it. */
static void move_to_body(PtxFunction *function, PtxScope *scope, PtxSymbol *symbol) {
    PtxModule *module = function->module;
    PtxScope *body = function->heading->body;
    const PtxSymbol *hidden = ptx_scope_find(module, scope->parent, word_of(symbol->name));
    bool is_register = symbol->kind == SYMBOL_REGISTER;
    if (symbol->linkage != LINKAGE_EXTERN &&
        ((hidden && hidden != symbol) || (is_register && scope != body))) {
        ptx_table_entry(module, &scope->symbols, word_of(symbol->name))->value = NULL;
        symbol->name = ptx_fresh_name(module, is_register ? '%' : '$');
    }
    ptx_scope_bind(module, body, symbol);
}

static void hoist(PtxFunction *function, PtxStatement *statement) {
    PtxDeclaration *declaration = statement->declaration;
    if (!declaration->is_range)
        move_to_body(function, statement->scope, declaration->symbol);
    else if (statement->scope != function->heading->body)
        rename_range(function, declaration);
    ptx_list_add(function->module, &function->heading->hoisted, declaration);
    ptx_remove(statement);
}

/* An initializer may hold the address of a label, which must then come first. */
static bool can_hoist(const PtxDeclaration *declaration) {
    for (size_t i = 0; declaration->initializer && i < declaration->initializer->count; i++) {
        const PtxSymbol *symbol = declaration->initializer->items[i].symbol;
        if (symbol && symbol->kind == SYMBOL_LABEL)
            return false;
    }
    return declaration->symbol->space != SPACE_PARAM;
}

/* A brace's own scope is the outer one for {, and the inner one for }. */
static bool is_needless_brace(const PtxStatement *statement) {
    if (statement->kind == STATEMENT_OPEN)
        return !statement->next->scope->has_parameters;
    return statement->kind == STATEMENT_CLOSE && !statement->scope->has_parameters;
}

static PtxScope *remaining_scope(const PtxFunction *function, PtxScope *scope) {
    while (scope != function->heading->body && !scope->has_parameters)
        scope = scope->parent;
    return scope;
}

void ptx_flatten_between(PtxFunction *function, PtxStatement *after, const PtxStatement *before) {
    for (PtxStatement *at = after->next, *next; at != before; at = next) {
        next = at->next;
        if (at->kind == STATEMENT_DECLARATION && can_hoist(at->declaration))
            hoist(function, at);
        else if (at->symbol && at->scope != function->heading->body)
            move_to_body(function, at->scope, at->symbol);
        else if (is_needless_brace(at))
            ptx_remove(at);
        else if (at->kind == STATEMENT_CLOSE && !at->is_added)
            ptx_clear_call_scope(function->module, at);
        at->scope = remaining_scope(function, at->scope);
    }
}

void ptx_flatten(PtxFunction *function) {
    if (!function->first || function->heading->is_flat)
        return;
    function->heading->is_flat = true;
    ptx_flatten_between(function, function->first, function->last);
}
