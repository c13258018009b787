/* Lengauer and Tarjan's dominators, and Kosaraju's components. Neither recurses, since a generated
 * kernel may have a chain of a hundred thousand blocks. */
#include "instrument/ptx/dominators.h"

typedef struct Node Node;
struct Node {
    PtxBlock *block;
    size_t next_successor;
    size_t semi; /* the number, in the order of discovery, of its semidominator */
    Node *parent, *ancestor, *best, *dominator;
    Node *bucket, *next_in_bucket;
    bool is_in_component;
};

typedef struct {
    Node *nodes; /* by block */
    Node **discovered, **finished, **stack;
    size_t count; /* of those that are reached */
} Search;

static void discover(Search *search, Node *node, Node *parent) {
    node->block->is_reached = true;
    node->parent = parent;
    node->best = node;
    node->semi = search->count;
    search->discovered[search->count++] = node;
}

static void walk(Search *search) {
    size_t finished_count = 0;
    discover(search, search->nodes, NULL);
    for (Node *node = search->nodes; node;) {
        if (node->next_successor == node->block->successor_count) {
            search->finished[finished_count++] = node;
            node = node->parent;
            continue;
        }
        Node *next = &search->nodes[node->block->successors[node->next_successor++]->index];
        if (!next->block->is_reached) {
            discover(search, next, node);
            node = next;
        }
    }
}

/* The node with the least semidominator on the way up the forest, which is shortened. */
static Node *best_above(const Search *search, Node *node) {
    size_t depth = 0;
    for (Node *at = node; at->ancestor && at->ancestor->ancestor; at = at->ancestor)
        search->stack[depth++] = at;
    while (depth) {
        Node *at = search->stack[--depth];
        if (at->ancestor->best->semi < at->best->semi)
            at->best = at->ancestor->best;
        at->ancestor = at->ancestor->ancestor;
    }
    return node->best;
}

static void find_semidominator(const Search *search, Node *node) {
    for (size_t i = 0; i < node->block->predecessor_count; i++) {
        const PtxBlock *from = node->block->predecessors[i];
        const Node *best =
            from->is_reached ? best_above(search, &search->nodes[from->index]) : node;
        if (best->semi < node->semi)
            node->semi = best->semi;
    }
    Node *semidominator = search->discovered[node->semi];
    node->next_in_bucket = semidominator->bucket;
    semidominator->bucket = node;
}

static void find_dominators(const Search *search) {
    for (size_t i = search->count - 1; i > 0; i--) {
        Node *node = search->discovered[i], *parent = node->parent;
        find_semidominator(search, node);
        node->ancestor = parent;
        for (Node *waiting = parent->bucket; waiting; waiting = waiting->next_in_bucket) {
            Node *best = best_above(search, waiting);
            waiting->dominator = best->semi < waiting->semi ? best : parent;
        }
        parent->bucket = NULL;
    }
    for (size_t i = 1; i < search->count; i++) {
        Node *node = search->discovered[i];
        if (node->dominator != search->discovered[node->semi])
            node->dominator = node->dominator->dominator;
        node->block->dominator = node->dominator->block;
    }
}

/* A dominator is discovered before all that it dominates. `next_free` is by block. */
static void number_tree(const Search *search, size_t *next_free) {
    for (size_t i = search->count; i--;) {
        PtxBlock *block = search->discovered[i]->block;
        block->tree_size++;
        if (block->dominator)
            block->dominator->tree_size += block->tree_size;
    }
    for (size_t i = 0; i < search->count; i++) {
        PtxBlock *block = search->discovered[i]->block;
        if (block->dominator) {
            block->tree_first = next_free[block->dominator->index];
            next_free[block->dominator->index] += block->tree_size;
        }
        next_free[block->index] = block->tree_first + 1;
    }
}

static void mark_component(const Search *search, Node *root) {
    size_t depth = 0;
    search->stack[depth++] = root;
    root->is_in_component = true;
    while (depth) {
        PtxBlock *block = search->stack[--depth]->block;
        for (size_t i = 0; i < block->predecessor_count; i++) {
            Node *from = &search->nodes[block->predecessors[i]->index];
            block->is_in_loop |= from->block == block;
            if (!from->block->is_reached || from->is_in_component)
                continue;
            from->is_in_component = from->block->is_in_loop = block->is_in_loop = true;
            search->stack[depth++] = from;
        }
    }
}

void ptx_find_dominators_and_loops(PtxGraph graph) {
    PtxModule *scratch = ptx_new_arena();
    Search search = {.nodes = ptx_allocate(scratch, graph.count, sizeof(Node)),
                     .discovered = ptx_allocate(scratch, graph.count, sizeof(Node *)),
                     .finished = ptx_allocate(scratch, graph.count, sizeof(Node *)),
                     .stack = ptx_allocate(scratch, graph.count, sizeof(Node *))};
    for (size_t i = 0; i < graph.count; i++)
        search.nodes[i].block = &graph.blocks[i];
    walk(&search);
    find_dominators(&search);
    number_tree(&search, ptx_allocate(scratch, graph.count, sizeof(size_t)));
    for (size_t i = search.count; i--;)
        if (!search.finished[i]->is_in_component)
            mark_component(&search, search.finished[i]);
    ptx_release(scratch);
}
