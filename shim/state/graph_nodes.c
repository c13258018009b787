#include "shim/state/graph_nodes.h"

#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/state/graph_sites.h"
#include "shim/state/launch.h"

enum {
    NESTING_LIMIT = 16,
    ATTRIBUTE_WORDS = 8,
    FIRST_VERSION_WITH_DEVICE_UPDATES = 12040
};

static int type_of(uint64_t node) {
    int type = -1;
    return DRIVER_CALL(cuGraphNodeGetType, node, (uint64_t)&type) == STATUS_SUCCESS ? type : -1;
}

bool node_is_kernel(uint64_t node) {
    return type_of(node) <= NODE_KERNEL;
}

static bool device_may_update(uint64_t node) {
    uint64_t value[ATTRIBUTE_WORDS] = {0};
    return driver_version() >= FIRST_VERSION_WITH_DEVICE_UPDATES &&
           DRIVER_CALL(cuGraphKernelNodeGetAttribute, node, NODE_IS_DEVICE_UPDATABLE,
                       (uint64_t)value) == STATUS_SUCCESS &&
           (uint32_t)value[0];
}

static void read_kernel(uint64_t handle, uint64_t top_node, NodeList *list) {
    KernelNode node = {0};
    if (DRIVER_CALL(cuGraphKernelNodeGetParams_v2, handle, (uint64_t)&node) != STATUS_SUCCESS &&
        DRIVER_CALL(cuGraphKernelNodeGetParams, handle, (uint64_t)&node) != STATUS_SUCCESS)
        node = (KernelNode){0};
    const Work *read = launch_read_node(&node);
    Work *work = read && node_list_make_room(list) ? work_copy(read) : NULL;
    if (!work)
        return;
    work->may_change = device_may_update(handle);
    list->nodes[list->count++] = (Node){handle, top_node, work};
}

static void read_graph(uint64_t graph, uint64_t top_node, NodeList *list, int depth) {
    size_t count = 0;
    if (DRIVER_CALL(cuGraphGetNodes, graph, 0, (uint64_t)&count) != STATUS_SUCCESS || !count)
        return;
    size_t size = count * sizeof(uint64_t);
    uint64_t *handles = heap_allocate(size);
    if (!handles ||
        DRIVER_CALL(cuGraphGetNodes, graph, (uint64_t)handles, (uint64_t)&count) != STATUS_SUCCESS)
        count = 0;
    for (size_t i = 0; i < count && i < size / sizeof *handles; i++) {
        int type = type_of(handles[i]);
        uint64_t child = 0;
        if (type == NODE_KERNEL)
            read_kernel(handles[i], top_node, list);
        else if (type == NODE_CHILD_GRAPH && depth < NESTING_LIMIT &&
                 DRIVER_CALL(cuGraphChildGraphNodeGetGraph, handles[i], (uint64_t)&child) ==
                     STATUS_SUCCESS)
            read_graph(child, top_node ? top_node : handles[i], list, depth + 1);
    }
    heap_release(handles, size);
}

void graph_read_kernels(uint64_t graph, uint64_t top_node, NodeList *list) {
    read_graph(graph, top_node, list, 0);
    sites_assign(list);
}
