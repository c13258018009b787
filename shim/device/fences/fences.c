#include "shim/device/fences/fences.h"

#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/device/fences/space.h"
#include "shim/state/tree.h"

#include <stdatomic.h>

typedef struct {
    TreeNode node; /* first, so that a node is its entry */
    Fence fence;
} Entry;

static TreeNode *root;
static _Atomic uint64_t last_serial;

static Entry *entry_at(uint64_t base) {
    TreeNode *node = tree_at_or_before(root, base);
    return node && node->key == base ? (Entry *)node : NULL;
}

static bool copy_nearest(TreeNode *(*nearest)(TreeNode *, uint64_t), uint64_t address,
                         Fence *found) {
    lock_take(LOCK_FENCES);
    const Entry *entry = (Entry *)nearest(root, address);
    if (entry)
        *found = entry->fence;
    lock_drop(LOCK_FENCES);
    return entry != NULL;
}

bool fences_add(const Fence *fence) {
    Entry *entry = heap_allocate(sizeof *entry);
    if (!entry)
        return false;
    *entry = (Entry){.node.key = fence->base, .fence = *fence};
    entry->fence.serial = ++last_serial;
    lock_take(LOCK_FENCES);
    root = tree_insert(root, &entry->node);
    lock_drop(LOCK_FENCES);
    return true;
}

bool fence_containing(uint64_t address, Fence *found) {
    return space_holds(address) && copy_nearest(tree_at_or_before, address, found) &&
           address - found->base < found->size;
}

bool fences_remove(uint64_t base, Fence *removed) {
    lock_take(LOCK_FENCES);
    Entry *entry = entry_at(base);
    if (entry)
        root = tree_remove(root, base);
    lock_drop(LOCK_FENCES);
    if (!entry)
        return false;
    *removed = entry->fence;
    heap_release(entry, sizeof *entry);
    return true;
}

bool fence_from(uint64_t address, Fence *found) {
    return copy_nearest(tree_at_or_after, address, found);
}

void fence_change(uint64_t base, FenceChange *change, uint64_t argument) {
    lock_take(LOCK_FENCES);
    Entry *entry = entry_at(base);
    if (entry)
        change(&entry->fence, argument);
    lock_drop(LOCK_FENCES);
}

uint64_t fences_last_serial(void) {
    return last_serial;
}
