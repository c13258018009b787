#include "shim/state/graphs.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/state/graph_nodes.h"

typedef struct {
    NodeList nodes;
    Map places;          /* by node, of its place in `nodes`; built when first needed */
    WorkList *kernels;   /* NULL after a change */
    uint64_t checked_at; /* the epoch, plus one */
    bool has_disabled;
    bool is_in_doubt;
} Graph;

static Map graphs = MAP_OF(Graph);

static void note_change(Graph *graph) {
    work_list_release(graph->kernels);
    graph->kernels = NULL;
    graph->checked_at = 0;
}

static void replace_nodes(Graph *graph, NodeList nodes) {
    note_change(graph);
    node_list_release(&graph->nodes);
    map_clear(&graph->places);
    graph->places = (Map)MAP_OF(size_t);
    graph->nodes = nodes;
}

static Node *find_node(Graph *graph, uint64_t handle) {
    for (size_t i = graph->places.count ? graph->nodes.count : 0; i < graph->nodes.count; i++) {
        size_t *place = map_put(&graph->places, graph->nodes.nodes[i].handle);
        if (place)
            *place = i;
    }
    const size_t *place = map_find(&graph->places, handle);
    return place ? &graph->nodes.nodes[*place] : NULL;
}

void graphs_instantiate(uint64_t executable, uint64_t source) {
    graphs_destroy(executable);
    graphs_update(executable, source);
}

/* An update leaves nodes disabled, and does not say which of the new graph's they became. */
void graphs_update(uint64_t executable, uint64_t source) {
    NodeList nodes = {0};
    graph_read_kernels(source, 0, &nodes);
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_put(&graphs, executable);
    if (graph) {
        replace_nodes(graph, nodes);
        graph->is_in_doubt = graph->has_disabled;
    } else {
        node_list_release(&nodes);
    }
    lock_drop(LOCK_GRAPHS);
}

/* After an update from another graph, calls still name the first one's nodes. */
void graphs_set_kernel(uint64_t executable, uint64_t handle, const Work *work) {
    Work *copy = work ? work_copy(work) : NULL;
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_find(&graphs, executable);
    Node *node = graph ? find_node(graph, handle) : NULL;
    if (node && copy) {
        Work *old = node->work;
        copy->may_change = old->may_change;
        node->work = copy;
        copy = old;
        note_change(graph);
    } else if (graph) {
        graph->is_in_doubt = true;
    }
    lock_drop(LOCK_GRAPHS);
    work_release(copy);
}

void graphs_set_child(uint64_t executable, uint64_t handle, uint64_t child) {
    NodeList nodes = {0};
    graph_read_kernels(child, handle, &nodes);
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_find(&graphs, executable);
    size_t replaced = 0;
    for (size_t i = 0; graph && i < graph->nodes.count && replaced < nodes.count; i++) {
        Node *node = &graph->nodes.nodes[i];
        if (node->top_node == handle) {
            Work *old = node->work;
            node->work = nodes.nodes[replaced].work;
            nodes.nodes[replaced++].work = old;
        }
    }
    if (graph) {
        graph->is_in_doubt |= replaced < nodes.count || graph->has_disabled;
        note_change(graph);
    }
    lock_drop(LOCK_GRAPHS);
    node_list_release(&nodes);
}

void graphs_enable(uint64_t executable, uint64_t handle, bool is_enabled) {
    bool is_kernel = node_is_kernel(handle);
    lock_take(LOCK_GRAPHS);
    Graph *graph = is_kernel ? map_find(&graphs, executable) : NULL;
    Node *node = graph ? find_node(graph, handle) : NULL;
    if (node)
        node->is_disabled = !is_enabled;
    if (graph) {
        graph->has_disabled |= !is_enabled;
        graph->is_in_doubt |= !node;
        note_change(graph);
    }
    lock_drop(LOCK_GRAPHS);
}

void graphs_destroy(uint64_t executable) {
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_find(&graphs, executable);
    if (graph)
        replace_nodes(graph, (NodeList){0});
    map_remove(&graphs, executable);
    lock_drop(LOCK_GRAPHS);
}

static WorkList *share_kernels(Graph *graph) {
    if (!graph->kernels) {
        graph->kernels = work_list_new(graph->nodes.count);
        for (size_t i = 0; graph->kernels && i < graph->nodes.count; i++)
            if (!graph->nodes.nodes[i].is_disabled)
                work_list_add(graph->kernels, graph->nodes.nodes[i].work);
    }
    return graph->kernels ? work_list_share(graph->kernels) : NULL;
}

WorkList *graph_kernels(uint64_t executable) {
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_find(&graphs, executable);
    WorkList *kernels = graph ? share_kernels(graph) : NULL;
    lock_drop(LOCK_GRAPHS);
    return kernels;
}

WorkList *graph_to_check(uint64_t executable, uint64_t epoch) {
    lock_take(LOCK_GRAPHS);
    Graph *graph = map_find(&graphs, executable);
    WorkList *kernels = NULL;
    if (graph && !graph->is_in_doubt && graph->checked_at != epoch + 1) {
        graph->checked_at = epoch + 1;
        kernels = share_kernels(graph);
    }
    lock_drop(LOCK_GRAPHS);
    return kernels;
}
