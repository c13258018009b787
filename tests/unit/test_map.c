/* The hash map against an array. */
#include "shim/base/map.h"
#include "tests/unit/unit.h"

enum {
    MOST_KEYS = 700
};

/* Not a whole number of words. */
typedef struct {
    uint32_t first, middle, last;
} Record;

static Map map = MAP_OF(Record);
static uint32_t model[MOST_KEYS]; /* 0 for absent */
static uint64_t stride;

static uint64_t key_of(size_t index) {
    return (index + 1) * stride;
}

static void compare(size_t keys) {
    size_t count = 0;
    for (size_t index = 0; index < keys; index++) {
        const Record *record = map_find(&map, key_of(index));
        CHECK((record != NULL) == (model[index] != 0));
        CHECK(!record || (record->first == model[index] && record->last == model[index]));
        count += record != NULL;
    }
    CHECK(map.count == count && !map_find(&map, 0));
    size_t cursor = 0;
    for (const Record *record; (record = map_next(&map, &cursor)); count--)
        CHECK(map_find(&map, map_key_of(record)) == record);
    CHECK(count == 0);
}

static void exercise(size_t keys) {
    stride = (1 + random_below(1000)) << 12;
    for (uint32_t step = 1; step <= 2000; step++) {
        size_t index = random_below(keys);
        if (random_below(3) == 0) {
            map_remove(&map, key_of(index));
            model[index] = 0;
        } else {
            Record *record = map_put(&map, key_of(index));
            CHECK(record && record->first == model[index] && record->last == model[index]);
            record->first = record->last = model[index] = step;
        }
        compare(keys);
    }
    CHECK(!map_put(&map, 0));
    map_clear(&map);
    memset(model, 0, sizeof model);
    compare(keys);
}

static void test_hash_covers_exactly_the_bytes(void) {
    char bytes[20] = {0};
    uint64_t hash = hash_bytes(bytes, 19);
    CHECK(hash != hash_bytes(bytes, 20));
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = 1;
        CHECK((hash_bytes(bytes, 19) == hash) == (i == 19));
        bytes[i] = 0;
    }
}

int main(void) {
    /* Small tables make runs of slots wrap around the end. */
    for (size_t keys = 8; keys < 32; keys++)
        exercise(keys);
    exercise(MOST_KEYS);
    test_hash_covers_exactly_the_bytes();
    return 0;
}
