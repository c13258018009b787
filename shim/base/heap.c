#include "shim/base/heap.h"

#include "shim/base/lock.h"
#include "shim/base/x86_64_sizes.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Under AddressSanitizer, only the bytes that were asked for may be used, and a gap follows. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP 16
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define GAP 0
#endif

enum {
    GRAIN = 16,
    LARGEST_SMALL = 8192,
    CHUNK = 256 * 1024,
    HUGE_PAGE = 2 << 20,
    HUGE_FROM = 16 * HUGE_PAGE /* so that the unused part of one does not matter */
};

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

static FreeBlock *free_blocks[(LARGEST_SMALL + GAP) / GRAIN + 1];
static char *chunk;
static size_t chunk_left;
static atomic_bool ran_out;

static void *map_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED)
        return pages;
    ran_out = true;
    return NULL;
}

static size_t grains_in(size_t size) {
    return size ? (size + GAP + GRAIN - 1) / GRAIN : 1;
}

/* In a large table, finding a small page takes about as long as reading the record in it. */
static char *map_huge_page(void) {
    char *pages = map_pages((size_t)2 * HUGE_PAGE);
    if (!pages)
        return NULL;
    size_t before = -(uintptr_t)pages % HUGE_PAGE;
    if (before)
        munmap(pages, before);
    munmap(pages + before + HUGE_PAGE, HUGE_PAGE - before);
    madvise(pages + before, HUGE_PAGE, MADV_HUGEPAGE);
    return pages + before;
}

static bool renew_chunk(void) {
    static size_t mapped;
    size_t size = mapped < HUGE_FROM ? CHUNK : HUGE_PAGE;
    char *fresh = size == HUGE_PAGE ? map_huge_page() : map_pages(size);
    if (!fresh)
        return false;
    mapped += size;
    chunk = fresh;
    chunk_left = size;
    return true;
}

/* Whole cache lines come from the front, which so stays aligned to them. */
static void *cut_from_chunk(size_t size) {
    if (chunk_left < size && !renew_chunk())
        return NULL;
    chunk_left -= size;
    if (size % CACHE_LINE)
        return chunk + chunk_left;
    chunk += size;
    return chunk - size;
}

void *heap_allocate(size_t size) {
    if (size > LARGEST_SMALL)
        return map_pages(size);
    size_t grains = grains_in(size);
    lock_take(LOCK_HEAP);
    FreeBlock *block = free_blocks[grains];
    if (block) {
        ASAN_UNPOISON_MEMORY_REGION(block, grains * GRAIN);
        free_blocks[grains] = block->next;
    } else {
        block = cut_from_chunk(grains * GRAIN);
    }
    lock_drop(LOCK_HEAP);
    if (!block)
        return NULL;
    memset(block, 0, grains * GRAIN);
    ASAN_POISON_MEMORY_REGION((char *)block + size, grains * GRAIN - size);
    return block;
}

void heap_release(void *block, size_t size) {
    if (!block)
        return;
    if (size > LARGEST_SMALL) {
        ASAN_UNPOISON_MEMORY_REGION(block, size);
        munmap(block, size);
        return;
    }
    FreeBlock *freed = block;
    lock_take(LOCK_HEAP);
    ASAN_UNPOISON_MEMORY_REGION(freed, sizeof *freed);
    freed->next = free_blocks[grains_in(size)];
    ASAN_POISON_MEMORY_REGION(freed, grains_in(size) * GRAIN);
    free_blocks[grains_in(size)] = freed;
    lock_drop(LOCK_HEAP);
}

void *heap_grow(void *block, size_t size, size_t new_size) {
    void *larger = heap_allocate(new_size);
    if (larger && block) {
        memcpy(larger, block, size);
        heap_release(block, size);
    }
    return larger;
}

bool heap_ran_out(void) {
    return ran_out;
}
