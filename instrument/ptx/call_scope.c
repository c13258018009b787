#include "instrument/ptx/call_scope.h"

#include "instrument/ptx/contents.h"
#include "instrument/ptx/instruction.h"

typedef struct {
    PtxModule *module;
    PtxTable names;
    bool was_met;
} Registers;

static void add(PtxSymbol *symbol, void *state) {
    Registers *registers = state;
    ptx_table_entry(registers->module, &registers->names, word_of(symbol->name))->value = symbol;
}

static void meet(PtxSymbol *symbol, void *state) {
    Registers *registers = state;
    registers->was_met |= ptx_table_get(&registers->names, word_of(symbol->name)) != NULL;
}

static bool is_bystander(const PtxStatement *statement) {
    if (statement->kind != STATEMENT_INSTRUCTION || ptx_is(statement, "call"))
        return false;
    for (size_t i = 0; i < statement->operand_count; i++) {
        const PtxSymbol *symbol = statement->operands[i].symbol;
        if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space == SPACE_PARAM)
            return false;
    }
    return true;
}

/* NULL unless the braces hold straight code, with one call and something to move. */
static PtxStatement *find_open(PtxStatement *close) {
    size_t calls = 0, bystanders = 0;
    PtxStatement *at = close->previous;
    for (; at->kind != STATEMENT_OPEN; at = at->previous) {
        if (at->kind == STATEMENT_CLOSE || ptx_is(at, "bra brx ret exit"))
            return NULL;
        calls += ptx_is(at, "call");
        bystanders += is_bystander(at);
    }
    return calls == 1 && bystanders ? at : NULL;
}

/* Works from one brace towards the call. */
static void clear_side(PtxModule *module, PtxStatement *brace, PtxScope *outer) {
    bool is_open = brace->kind == STATEMENT_OPEN;
    Registers read = {.module = module}, written = {.module = module};
    for (PtxStatement *at = is_open ? brace->next : brace->previous, *next; !ptx_is(at, "call");
         at = next) {
        next = is_open ? at->next : at->previous;
        if (!is_bystander(at)) {
            ptx_visit_read(at, add, &read);
            ptx_visit_written(at, add, &written);
            continue;
        }
        ptx_visit_written(at, meet, &read);
        ptx_visit_written(at, meet, &written);
        ptx_visit_read(at, meet, &written);
        if (read.was_met || written.was_met)
            return;
        ptx_move(at, is_open ? brace : brace->next);
        at->scope = outer;
    }
}

void ptx_clear_call_scope(PtxModule *module, PtxStatement *close) {
    PtxStatement *open = find_open(close);
    if (!open)
        return;
    clear_side(module, open, open->scope);
    clear_side(module, close, open->scope);
}
