#include "shim/state/node_list.h"

#include "shim/base/heap.h"

bool node_list_make_room(NodeList *list) {
    if (list->count < list->capacity)
        return true;
    size_t capacity = list->capacity ? 2 * list->capacity : 16;
    Node *larger = heap_grow(list->nodes, list->capacity * sizeof(Node), capacity * sizeof(Node));
    if (larger)
        *list = (NodeList){larger, list->count, capacity};
    return larger;
}

void node_list_release(NodeList *list) {
    for (size_t i = 0; i < list->count; i++)
        work_release(list->nodes[i].work);
    heap_release(list->nodes, list->capacity * sizeof(Node));
    *list = (NodeList){0};
}
