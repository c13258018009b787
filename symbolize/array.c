#include "symbolize/array.h"

#include <stdlib.h>

void *array_with_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    size_t larger = *capacity ? 2 * *capacity : 16;
    void *moved = realloc(items, larger * item_size);
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}
