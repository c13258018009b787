#include "shim/base/map.h"

#include "shim/base/heap.h"
#include "shim/base/hot.h"

#include <stdbool.h>
#include <string.h>

uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash * 0xff51afd7ed558ccd + value) * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size) {
    uint64_t hash = hash_mix(1, size);
    for (size_t done = 0; done < size; done += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, size - done < 8 ? size - done : 8);
        hash = hash_mix(hash, word);
    }
    return hash;
}

static uint64_t *slot_at(const Map *map, size_t index) {
    return map->slots + (index & (map->capacity - 1)) * map->slot_words;
}

static size_t home_of(uint64_t key) {
    __uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15;
    return (size_t)(product >> 64) ^ (size_t)product >> 24;
}

/* The index of the key's slot, or of the empty one where it would go. */
static size_t probe(const Map *map, uint64_t key) {
    size_t index = home_of(key);
    while (*slot_at(map, index) && *slot_at(map, index) != key)
        index++;
    return index;
}

static COLD bool grow(Map *map) {
    Map larger = *map;
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.slots = heap_allocate(larger.capacity * map->slot_words * 8);
    if (!larger.slots)
        return false;
    for (size_t index = 0; index < map->capacity; index++) {
        const uint64_t *slot = slot_at(map, index);
        if (*slot)
            memcpy(slot_at(&larger, probe(&larger, *slot)), slot, map->slot_words * 8);
    }
    map_clear(map);
    *map = larger;
    return true;
}

HOT void *map_find(const Map *map, uint64_t key) {
    if (!map->count)
        return NULL;
    uint64_t *slot = slot_at(map, probe(map, key));
    return *slot ? slot + 1 : NULL;
}

void *map_put(Map *map, uint64_t key) {
    void *record = map_find(map, key);
    if (record || !key)
        return record;
    if ((map->count + 1) * 4 > map->capacity * 3 && !grow(map))
        return NULL;
    uint64_t *slot = slot_at(map, probe(map, key));
    *slot = key;
    map->count++;
    return slot + 1;
}

/* Later slots move back into the hole, so that no search ends early. */
void map_remove(Map *map, uint64_t key) {
    if (!map_find(map, key))
        return;
    size_t hole = probe(map, key);
    for (size_t index = hole + 1; *slot_at(map, index); index++) {
        size_t displacement = (index - home_of(*slot_at(map, index))) & (map->capacity - 1);
        if (displacement >= index - hole) {
            memcpy(slot_at(map, hole), slot_at(map, index), map->slot_words * 8);
            hole = index;
        }
    }
    memset(slot_at(map, hole), 0, map->slot_words * 8);
    map->count--;
}

void map_clear(Map *map) {
    heap_release(map->slots, map->capacity * map->slot_words * 8);
    *map = (Map){.slot_words = map->slot_words};
}

void *map_next(const Map *map, size_t *cursor) {
    while (*cursor < map->capacity) {
        uint64_t *slot = slot_at(map, (*cursor)++);
        if (*slot)
            return slot + 1;
    }
    return NULL;
}

uint64_t map_key_of(const void *record) {
    return ((const uint64_t *)record)[-1];
}
