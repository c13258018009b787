/* Grows an array that is kept as a pointer, a count and a capacity. */
#ifndef CUDACHECK_SYMBOLIZE_ARRAY_H
#define CUDACHECK_SYMBOLIZE_ARRAY_H

#include <stddef.h>

/* Returns the array, which may have moved, with room for one more item. When memory runs out it is
 * returned as it was, so `count` still equals `*capacity`. */
void *array_with_room(void *items, size_t count, size_t *capacity, size_t item_size);

#endif
