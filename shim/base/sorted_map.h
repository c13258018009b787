/* Records in the order of their 64-bit keys: a B+ tree whose leaves hold the records themselves, so
 * that a search among millions waits for memory about once. A record starts with its key, which may
 * be anything but UINT64_MAX. Records move when one is added or removed. The owner locks. */
#ifndef CUDACHECK_SHIM_BASE_SORTED_MAP_H
#define CUDACHECK_SHIM_BASE_SORTED_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *root;
    size_t count;
    unsigned height; /* the levels above the leaves */
    unsigned record_words;
} SortedMap;

/* The type must have 16, 32 or 64 bytes. */
#define SORTED_MAP_OF(type)                                                                        \
    { .record_words = sizeof(type) / sizeof(uint64_t) }

/* The record, or the nearest one. NULL when there is none. */
void *sorted_find(const SortedMap *map, uint64_t key);
void *sorted_at_or_before(const SortedMap *map, uint64_t key);
void *sorted_at_or_after(const SortedMap *map, uint64_t key);

/* Adds a record whose key is not there yet, zeroed but for the key. NULL when memory has run out.
 */
void *sorted_add(SortedMap *map, uint64_t key);

/* Accepts a key that is not there. */
void sorted_remove(SortedMap *map, uint64_t key);

/* The record after this one; after NULL comes the first. */
void *sorted_next(const SortedMap *map, const void *record);

#endif
