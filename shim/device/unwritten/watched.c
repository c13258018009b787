#include "shim/device/unwritten/watched.h"

#include "shim/api/driver.h"
#include "shim/api/dump_abi.h"
#include "shim/base/heap.h"
#include "shim/base/rounding.h"
#include "shim/checks/pending.h"
#include "shim/state/tree.h"

/* Past this, the copies that mark a range could fill the stream's queue, and block. */
#define IN_STREAM_LIMIT (UINT64_C(256) << 20)

typedef struct {
    TreeNode node;
    uint64_t end;
    Shadow *shadow;
    uint64_t ready; /* an event that follows the setting of its bits in a stream; or 0 */
    bool is_exposed;
    bool was_covered; /* by a single write */
} Watched;

static TreeNode *root;
static size_t count, exposed_count;

bool watched_any(void) {
    return count;
}

bool watched_any_hidden(void) {
    return exposed_count < count;
}

static Watched *first_in(DeepRange range) {
    Watched *found = (Watched *)tree_at_or_before(root, range.low);
    if (!found || found->end <= range.low)
        found = (Watched *)tree_at_or_after(root, range.low);
    return found && found->node.key < range.high && range.low < range.high ? found : NULL;
}

/* Takes it off the front of the range, so that it may then be removed. */
static Watched *next_in(DeepRange *range) {
    Watched *found = first_in(*range);
    if (found)
        range->low = found->end;
    return found;
}

static void forget(Watched *buffer) {
    root = tree_remove(root, buffer->node.key);
    count--;
    exposed_count -= buffer->is_exposed;
    heap_release(buffer, sizeof *buffer);
}

/* The cell at a buffer's end belongs to no other. */
static void mark(const Watched *buffer, DeepRange range, uint64_t stream) {
    Shadow *shadow = buffer->shadow;
    if (range.low < buffer->node.key)
        range.low = buffer->node.key;
    if (range.high >= buffer->end)
        range.high = round_up_to(buffer->end, UNWRITTEN_CELL_SIZE);
    if (driver_current_context() != shadow->lane.context ||
        (range.high - range.low > IN_STREAM_LIMIT && !buffer->ready))
        stream = SHADOW_LANE;
    if (!shadow_enter(shadow))
        return;
    if (stream == SHADOW_LANE && buffer->ready)
        shadow_await(shadow, buffer->ready);
    shadow_set_written(shadow, range, stream);
    shadow_leave(shadow);
}

static void retire(Watched *buffer, uint64_t stream) {
    mark(buffer, ALL_MEMORY, stream);
    if (buffer->ready)
        DRIVER_CALL(cuEventDestroy_v2, buffer->ready);
    forget(buffer);
}

static void say_incomplete(void) {
    static bool said;
    if (!said)
        pending_notice(
            "DEEP_CHECKS=uninit leaves out some buffers, because the GPU is too busy, or "
            "lacks the memory: an eighth of their size");
    said = true;
}

/* Bits that were set late would cover what the program has written in the meantime. */
static bool begin(Watched *buffer, uint64_t stream) {
    Shadow *shadow = buffer->shadow;
    DeepRange range = {buffer->node.key, buffer->end};
    if (!shadow_settle(shadow) || !shadow_cover(shadow, range))
        return false;
    if (stream == SHADOW_LANE) {
        shadow_forget_edges(shadow, range);
        shadow_set_unwritten(shadow, range, stream);
        return shadow_settle(shadow);
    }
    if (!shadow_settle(shadow) ||
        DRIVER_CALL(cuEventCreate, (uint64_t)&buffer->ready, EVENT_IS_UNTIMED) != STATUS_SUCCESS)
        return false;
    shadow_set_unwritten(shadow, range, stream);
    shadow->lane.broken |= DRIVER_CALL(cuEventRecord, buffer->ready, stream) != STATUS_SUCCESS;
    return true;
}

void watched_add(Shadow *shadow, const Allocation *block, uint64_t stream) {
    Watched *buffer = heap_allocate(sizeof *buffer);
    if (!buffer || !shadow_enter(shadow)) {
        heap_release(buffer, sizeof *buffer);
        return;
    }
    *buffer =
        (Watched){.node.key = block->base, .end = block->base + block->size, .shadow = shadow};
    root = tree_insert(root, &buffer->node);
    count++;
    bool has_begun = begin(buffer, stream);
    shadow_leave(shadow);
    if (has_begun)
        return;
    retire(buffer, SHADOW_LANE);
    say_incomplete();
}

/* A mark in one stream is no use to the others until it has run. So the second write retires a
 * buffer that the first has covered. */
void watched_write(DeepRange range, uint64_t stream) {
    DeepRange left = range;
    for (Watched *buffer; (buffer = next_in(&left));) {
        bool covers = range.low <= buffer->node.key && range.high >= buffer->end;
        if ((buffer->was_covered && !buffer->ready) || (covers && stream == SHADOW_LANE)) {
            retire(buffer, SHADOW_LANE);
        } else {
            buffer->was_covered |= covers;
            mark(buffer, range, stream);
        }
    }
}

void watched_retire(DeepRange range, uint64_t stream) {
    for (Watched *buffer; (buffer = next_in(&range));)
        retire(buffer, stream);
}

void watched_forget(const Shadow *shadow) {
    DeepRange range = ALL_MEMORY;
    for (Watched *buffer; (buffer = next_in(&range));)
        if (buffer->shadow == shadow)
            forget(buffer);
}

void watched_expose(DeepRange range) {
    for (Watched *buffer; watched_any_hidden() && (buffer = next_in(&range));) {
        exposed_count += !buffer->is_exposed;
        buffer->is_exposed = true;
    }
}

void watched_retire_exposed(void) {
    DeepRange range = ALL_MEMORY;
    for (Watched *buffer; exposed_count && (buffer = next_in(&range));)
        if (buffer->is_exposed)
            retire(buffer, SHADOW_LANE);
}
