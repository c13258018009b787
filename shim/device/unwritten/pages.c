#include "shim/device/unwritten/pages.h"

#include "common/unwritten_abi.h"
#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/rounding.h"
#include "shim/device/deep/memory.h"

enum {
    SLAB_UNIT = 2 << 20,
    /* This share of the device is left free, for what the program needs with no call to retry. */
    RESERVE_PARTS = 16
};

typedef struct Slab {
    struct Slab *next;
    uint64_t start;
} Slab;

static bool can_spare(uint64_t size) {
    uint64_t free, total;
    return driver_memory_info(&free, &total) && free >= size + total / RESERVE_PARTS;
}

static bool make_room(Pages *pages, size_t count) {
    if (count <= pages->capacity)
        return true;
    uint64_t *larger =
        heap_grow(pages->spare, pages->capacity * sizeof *larger, 2 * count * sizeof *larger);
    if (!larger)
        return false;
    pages->spare = larger;
    pages->capacity = 2 * count;
    return true;
}

bool pages_reserve(Pages *pages, uint64_t context, size_t count) {
    if (count <= pages->spare_count)
        return true;
    uint64_t size = round_up_to((count - pages->spare_count) * UNWRITTEN_PAGE_SIZE, SLAB_UNIT);
    if (!can_spare(size) || !make_room(pages, (pages->bytes + size) / UNWRITTEN_PAGE_SIZE))
        return false;
    Slab *slab = heap_allocate(sizeof *slab);
    uint64_t start = slab ? deep_allocate(context, size) : 0;
    if (!start) {
        heap_release(slab, sizeof *slab);
        return false;
    }
    *slab = (Slab){pages->slabs, start};
    pages->slabs = slab;
    pages->bytes += size;
    for (uint64_t end = (start + size) / UNWRITTEN_PAGE_SIZE * UNWRITTEN_PAGE_SIZE;
         end - start >= UNWRITTEN_PAGE_SIZE; end -= UNWRITTEN_PAGE_SIZE)
        pages_return(pages, end - UNWRITTEN_PAGE_SIZE);
    return count <= pages->spare_count;
}

uint64_t pages_take(Pages *pages) {
    return pages->spare[--pages->spare_count];
}

void pages_return(Pages *pages, uint64_t page) {
    pages->spare[pages->spare_count++] = page;
}

void pages_give_back(Pages *pages, uint64_t context) {
    for (const Slab *slab = pages->slabs; slab; slab = slab->next)
        deep_release(context, slab->start);
    pages_forget(pages);
}

void pages_forget(Pages *pages) {
    for (Slab *slab; (slab = pages->slabs);) {
        pages->slabs = slab->next;
        heap_release(slab, sizeof *slab);
    }
    heap_release(pages->spare, pages->capacity * sizeof *pages->spare);
    *pages = (Pages){0};
}
