#include "instrument/ptx/cfg.h"

#include "instrument/ptx/dominators.h"
#include "instrument/ptx/instruction.h"
#include "instrument/ptx/table.h"

typedef struct {
    PtxModule *scratch;
    PtxTable targets; /* from a label that is branched to, to its block */
    PtxGraph graph;
} Builder;

static Word key_of(PtxSymbol *const *label) {
    return (Word){(const char *)label, sizeof(PtxSymbol *)};
}

/* The operands that name where a statement may branch. */
static size_t targets_of(const PtxStatement *statement, const PtxOperand **targets) {
    *targets = statement->operands;
    if (ptx_is(statement, "bra"))
        return statement->operand_count > 0;
    if (!ptx_is(statement, "brx") || statement->operand_count < 2)
        return 0;
    const PtxSymbol *table = statement->operands[1].symbol;
    if (!table || !table->label || table->label->kind != STATEMENT_DIRECTIVE)
        return 0;
    *targets = table->label->operands->items;
    return table->label->operands->count;
}

static void note_targets(Builder *builder, const PtxStatement *statement) {
    const PtxOperand *targets;
    for (size_t i = 0, count = targets_of(statement, &targets); i < count; i++)
        ptx_table_entry(builder->scratch, &builder->targets, key_of(&targets[i].symbol))->value =
            builder;
}

static bool ends_block(const PtxStatement *statement) {
    return ptx_is(statement, "bra brx ret exit trap");
}

static bool is_target(const Builder *builder, const PtxStatement *statement) {
    return statement->kind == STATEMENT_LABEL &&
           ptx_table_get(&builder->targets, key_of(&statement->symbol));
}

static bool begins_block(const Builder *builder, const PtxStatement *statement) {
    return !statement->previous->previous || ends_block(statement->previous) ||
           is_target(builder, statement);
}

static void cut_into_blocks(Builder *builder, const PtxFunction *function) {
    PtxGraph *graph = &builder->graph;
    size_t count = 0;
    for (const PtxStatement *at = function->first->next; at; at = at->next)
        count += begins_block(builder, at);
    graph->blocks = ptx_allocate(function->module, count, sizeof *graph->blocks);
    for (PtxStatement *at = function->first->next; at; at = at->next) {
        if (begins_block(builder, at)) {
            graph->blocks[graph->count] = (PtxBlock){.index = graph->count, .first = at};
            graph->count++;
        }
        PtxBlock *block = &graph->blocks[graph->count - 1];
        block->last = at;
        if (is_target(builder, at))
            ptx_table_entry(builder->scratch, &builder->targets, key_of(&at->symbol))->value =
                block;
    }
}

/* `latest_from` is by block, and keeps an edge from being added twice. */
static void add_edge(PtxBlock *from, PtxBlock *to, PtxBlock **latest_from) {
    if (latest_from[to->index] == from)
        return;
    latest_from[to->index] = from;
    from->successors[from->successor_count++] = to;
    to->predecessor_count++;
}

static void find_successors(Builder *builder, PtxModule *module, PtxBlock *block,
                            PtxBlock **latest_from) {
    const PtxStatement *last = block->last;
    const PtxOperand *targets;
    size_t count = targets_of(last, &targets);
    block->successors = ptx_allocate(module, count + 1, sizeof(PtxBlock *));
    block->may_leave = !last->next || ptx_is(last, "ret exit trap");
    if (last->next && (last->guard || !ends_block(last)))
        add_edge(block, block + 1, latest_from);
    for (size_t i = 0; i < count; i++) {
        void *target = ptx_table_get(&builder->targets, key_of(&targets[i].symbol));
        if (target != builder)
            add_edge(block, target, latest_from);
    }
}

static void find_predecessors(PtxModule *module, PtxGraph graph) {
    for (PtxBlock *block = graph.blocks; block < graph.blocks + graph.count; block++) {
        block->predecessors = ptx_allocate(module, block->predecessor_count, sizeof(PtxBlock *));
        block->predecessor_count = 0;
    }
    for (PtxBlock *block = graph.blocks; block < graph.blocks + graph.count; block++)
        for (size_t i = 0; i < block->successor_count; i++) {
            PtxBlock *to = block->successors[i];
            to->predecessors[to->predecessor_count++] = block;
        }
}

PtxGraph ptx_graph(PtxFunction *function) {
    if (!function->first)
        return (PtxGraph){0};
    Builder builder = {.scratch = ptx_new_arena()};
    for (const PtxStatement *at = function->first; at; at = at->next)
        note_targets(&builder, at);
    cut_into_blocks(&builder, function);
    PtxGraph graph = builder.graph;
    PtxBlock **latest_from = ptx_allocate(builder.scratch, graph.count, sizeof(PtxBlock *));
    for (size_t i = 0; i < graph.count; i++)
        find_successors(&builder, function->module, &graph.blocks[i], latest_from);
    ptx_release(builder.scratch);
    find_predecessors(function->module, graph);
    ptx_find_dominators_and_loops(graph);
    return graph;
}

bool ptx_dominates(const PtxBlock *first, const PtxBlock *second) {
    return first == second ||
           (second->is_reached && second->tree_first - first->tree_first < first->tree_size);
}
