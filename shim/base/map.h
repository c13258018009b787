/* A hash map from nonzero 64-bit keys to records of one size. The owner does the locking. Start
 * from `Map map = MAP_OF(Record)`. A record's address holds until the next put or remove. */
#ifndef CUDACHECK_SHIM_BASE_MAP_H
#define CUDACHECK_SHIM_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t slot_words; /* the key, then the record */
    size_t capacity;
    size_t count;
    uint64_t *slots;
} Map;

#define MAP_OF(Record)                                                                             \
    { .slot_words = 1 + (sizeof(Record) + 7) / 8 }

/* NULL when the key is absent. */
void *map_find(const Map *map, uint64_t key);

/* The key's record, zeroed if it is new. NULL for key 0, or when memory has run out. */
void *map_put(Map *map, uint64_t key);

void map_remove(Map *map, uint64_t key);
void map_clear(Map *map);

/* Visits each record in no order: start with `*cursor` 0 and stop at NULL. */
void *map_next(const Map *map, size_t *cursor);
uint64_t map_key_of(const void *record);

/* Folds `value` into a running hash. */
uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_bytes(const void *bytes, size_t size);

/* The key's place in a cache of 2 to the power `bits` entries. */
static inline size_t hash_index(uint64_t key, unsigned bits) {
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

#endif
