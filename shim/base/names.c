#include "shim/base/names.h"

#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <string.h>

static Map names = MAP_OF(char *);

static const char *find_or_add(const char *text, size_t length) {
    uint64_t key = hash_bytes(text, length) | 1;
    for (char **known; (known = map_find(&names, key)); key += 2)
        if (strncmp(*known, text, length) == 0 && !(*known)[length])
            return *known;
    char *copy = heap_allocate(length + 1);
    char **slot = copy ? map_put(&names, key) : NULL;
    if (!slot) {
        heap_release(copy, length + 1);
        return NULL;
    }
    return *slot = memcpy(copy, text, length);
}

const char *name_keep(const char *text, size_t limit) {
    if (!text)
        return NULL;
    size_t length = strnlen(text, limit);
    lock_take(LOCK_NAMES);
    const char *kept = find_or_add(text, length);
    lock_drop(LOCK_NAMES);
    return kept;
}
