/* Blocks are zeroed, aligned and apart, in small chunks and in the huge pages that follow them. */
#include "shim/base/heap.h"
#include "tests/unit/unit.h"

enum {
    BLOCKS = 60000, /* about 45 MiB */
    LARGEST = 1500,
    CACHE_LINE = 64
};

static struct {
    unsigned char *bytes;
    size_t size;
} blocks[BLOCKS];

static void check_filled(size_t number, unsigned char value) {
    const unsigned char *bytes = blocks[number].bytes;
    CHECK(bytes[0] == value && memcmp(bytes, bytes + 1, blocks[number].size - 1) == 0);
}

static void make(size_t number) {
    size_t size = blocks[number].size = 1 + random_below(LARGEST);
    unsigned char *bytes = blocks[number].bytes = heap_allocate(size);
    CHECK(bytes && (uintptr_t)bytes % (size % CACHE_LINE ? 16 : CACHE_LINE) == 0);
    check_filled(number, 0);
    memset(bytes, (unsigned char)number, size);
}

int main(void) {
    for (size_t number = 0; number < BLOCKS; number++) {
        make(number);
        size_t again = random_below(number + 1);
        heap_release(blocks[again].bytes, blocks[again].size);
        make(again);
    }
    for (size_t number = 0; number < BLOCKS; number++)
        check_filled(number, (unsigned char)number);
    CHECK(!heap_ran_out());
    return 0;
}
