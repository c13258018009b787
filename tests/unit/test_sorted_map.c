/* The sorted map against an array of flags, and the memory that it takes. */
#include "shim/base/sorted_map.h"
#include "tests/unit/unit.h"

#include <stdbool.h>

enum {
    KEYS = 20000, /* enough for four levels */
    STRIDE = 7919 /* a prime, so that its multiples visit every key */
};

typedef struct {
    uint64_t key, value;
} Small;

typedef struct {
    uint64_t key, value, rest[6];
} Large;

static bool present[KEYS];

static bool is_record(const Small *record, long key) {
    return key < 0 ? !record
                   : record && record->key == (uint64_t)key && record->value == ~record->key;
}

static void compare(const SortedMap *map) {
    size_t count = 0;
    const Small *walked = NULL;
    for (long up = 0, down = KEYS - 1, before = -1, after = -1; up < KEYS; up++, down--) {
        before = present[up] ? up : before;
        after = present[down] ? down : after;
        CHECK(is_record(sorted_at_or_before(map, (uint64_t)up), before));
        CHECK(is_record(sorted_at_or_after(map, (uint64_t)down), after));
        CHECK(is_record(sorted_find(map, (uint64_t)up), present[up] ? up : -1));
        if (present[up])
            CHECK(is_record(walked = sorted_next(map, walked), up));
        count += present[up];
    }
    CHECK(!sorted_next(map, walked) && map->count == count);
    CHECK(sorted_at_or_before(map, UINT64_MAX) == walked && !sorted_at_or_after(map, UINT64_MAX));
}

static void set(SortedMap *map, uint64_t key, bool wanted) {
    if (!wanted) {
        sorted_remove(map, key);
    } else if (!present[key]) {
        Small *record = sorted_add(map, key);
        CHECK(record && record->key == key && record->value == 0);
        record->value = ~key;
    }
    present[key] = wanted;
    if (random_below(KEYS / 4) == 0)
        compare(map);
}

static void set_all(SortedMap *map, uint64_t stride, bool wanted) {
    for (uint64_t step = 0; step < KEYS; step++)
        set(map, step * stride % KEYS, wanted);
    compare(map);
}

static void test_against_model(SortedMap map) {
    const uint64_t strides[] = {1, KEYS - 1, STRIDE};
    compare(&map);
    for (size_t i = 0; i < COUNT(strides) * COUNT(strides); i++) {
        set_all(&map, strides[i / COUNT(strides)], true);
        set_all(&map, strides[i % COUNT(strides)], false);
        CHECK(map.height == 0);
    }
    for (uint64_t percent = 95; percent < 100; percent -= 30)
        for (int step = 0; step < 3 * KEYS; step++)
            set(&map, random_below(KEYS), random_below(100) < percent);
    CHECK(!sorted_add(&map, UINT64_MAX));
    sorted_remove(&map, UINT64_MAX);
    compare(&map);
    set_all(&map, 1, false);
}

/* The records of one leaf follow each other in memory. */
static double records_in_a_leaf(const SortedMap *map) {
    size_t leaves = 0;
    for (const Large *record = NULL, *next; (next = sorted_next(map, record)); record = next)
        leaves += !record || next != record + 1;
    return (double)map->count / (double)leaves;
}

static void test_leaves_are_filled(uint64_t stride) {
    SortedMap map = SORTED_MAP_OF(Large);
    set_all(&map, stride, true);
    CHECK(records_in_a_leaf(&map) >= 6);
    for (uint64_t key = 0; key < KEYS; key++)
        set(&map, key, key % 16 == 0);
    CHECK(records_in_a_leaf(&map) >= 3);
    set_all(&map, 1, false);
}

int main(void) {
    test_against_model((SortedMap)SORTED_MAP_OF(Small));
    test_against_model((SortedMap)SORTED_MAP_OF(Large));
    test_leaves_are_filled(1);
    test_leaves_are_filled(KEYS - 1);
    test_leaves_are_filled(STRIDE);
    return 0;
}
