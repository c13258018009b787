#include "shim/device/unwritten/shadow.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/rounding.h"
#include "shim/device/deep/memory.h"

#include <stdatomic.h>
#include <string.h>

/* What the lane's pinned memory holds. */
typedef struct {
    uint8_t written[UNWRITTEN_PAGE_SIZE];
    uint8_t unwritten[UNWRITTEN_PAGE_SIZE];
    uint8_t tails[UNWRITTEN_CELL_SIZE]; /* by how many of a cell's bytes are in the buffer */
    UnwrittenNotes notes;
} Pinned;

_Static_assert(sizeof(Pinned) <= LANE_READ_LIMIT, "a lane has room for it");

typedef struct {
    uint64_t number;
    uint64_t page;
} Granule;

static Pinned *pinned_of(const Shadow *shadow) {
    return (Pinned *)shadow->lane.memory;
}

static void set_doubt(Shadow *shadow, bool is_in_doubt) {
    if (shadow->notes)
        *(volatile uint32_t *)&shadow->notes->is_in_doubt = is_in_doubt || shadow->is_abandoned;
    atomic_thread_fence(memory_order_seq_cst);
}

bool shadow_settle(Shadow *shadow) {
    shadow->is_behind = shadow->is_behind ? shadow->lane.queued : !lane_wait(&shadow->lane, true);
    return !shadow->is_behind && !shadow->lane.broken;
}

/* A few pageable bytes are taken at once, so they may be on the stack. A lane that is behind cannot
 * make room, and must still take all. */
static void send(Shadow *shadow, uint64_t address, const void *bytes, uint64_t size,
                 uint64_t stream) {
    if (stream != SHADOW_LANE &&
        DRIVER_CALL(cuMemcpyHtoDAsync_v2, address, (uint64_t)bytes, size, stream) == STATUS_SUCCESS)
        return;
    if (!lane_has_room(&shadow->lane))
        shadow_settle(shadow);
    shadow->lane.queued++;
    shadow->lane.broken |= DRIVER_CALL(cuMemcpyHtoDAsync_v2, address, (uint64_t)bytes, size,
                                       shadow->lane.stream) != STATUS_SUCCESS;
}

static void clear_entries(Shadow *shadow) {
    for (size_t done = 0; done < offsetof(UnwrittenDirectory, notes); done += UNWRITTEN_PAGE_SIZE)
        send(shadow, shadow->directory + done, pinned_of(shadow)->written, UNWRITTEN_PAGE_SIZE,
             SHADOW_LANE);
}

static bool set_up(Shadow *shadow) {
    Pinned *pinned = pinned_of(shadow);
    uint64_t on_device = 0;
    memset(pinned, 0, sizeof *pinned);
    memset(pinned->unwritten, UINT8_MAX, sizeof pinned->unwritten);
    for (int count = 0; count < UNWRITTEN_CELL_SIZE; count++)
        pinned->tails[count] = (uint8_t)((1 << count) - 1);
    shadow->notes = &pinned->notes;
    if (DRIVER_CALL(cuMemHostGetDevicePointer_v2, (uint64_t)&on_device, (uint64_t)pinned, 0) != 0)
        return false;
    on_device += offsetof(Pinned, notes);
    clear_entries(shadow);
    send(shadow, shadow->directory + offsetof(UnwrittenDirectory, notes), &on_device,
         sizeof on_device, SHADOW_LANE);
    return shadow_settle(shadow);
}

Shadow *shadow_new(uint64_t context) {
    Shadow *shadow = heap_allocate(sizeof *shadow);
    if (!shadow)
        return NULL;
    *shadow = (Shadow){.lane = {.context = context, .is_quiet = true},
                       .device = -1,
                       .directory = deep_allocate(context, sizeof(UnwrittenDirectory)),
                       .granules = MAP_OF(Granule),
                       .is_abandoned = true};
    if (shadow->directory && lane_enter(&shadow->lane)) {
        shadow->device = driver_current_device();
        shadow->is_abandoned = !set_up(shadow);
        lane_leave(&shadow->lane);
    }
    return shadow;
}

void shadow_release(Shadow *shadow) {
    lane_release(&shadow->lane);
    pages_forget(&shadow->pages);
    map_clear(&shadow->granules);
    heap_release(shadow, sizeof *shadow);
}

bool shadow_enter(Shadow *shadow) {
    if (shadow->is_abandoned)
        return false;
    if (lane_enter(&shadow->lane))
        return true;
    shadow->is_abandoned = true;
    set_doubt(shadow, true);
    return false;
}

void shadow_leave(Shadow *shadow) {
    bool is_settled = shadow_settle(shadow);
    shadow->is_abandoned |= shadow->lane.broken;
    set_doubt(shadow, !is_settled);
    lane_leave(&shadow->lane);
}

/* With no entries, kernels run at full speed. */
void shadow_abandon(Shadow *shadow) {
    if (!shadow_enter(shadow))
        return;
    shadow->is_abandoned = true;
    set_doubt(shadow, true);
    clear_entries(shadow);
    map_clear(&shadow->granules);
    shadow_leave(shadow);
}

void shadow_await(Shadow *shadow, uint64_t event) {
    if (DRIVER_CALL(cuEventQuery, event) == STATUS_SUCCESS)
        return;
    shadow->is_behind = true;
    shadow->lane.queued++;
    shadow->lane.broken |= DRIVER_CALL(cuStreamWaitEvent, shadow->lane.stream, event, 0) != 0;
}

static uint64_t key_of(uint64_t granule) {
    return granule % UNWRITTEN_ENTRY_COUNT + 1;
}

static uint64_t page_of(const Shadow *shadow, uint64_t number) {
    const Granule *granule = map_find(&shadow->granules, key_of(number));
    return granule && granule->number == number ? granule->page : 0;
}

static void send_entry(Shadow *shadow, uint64_t number, uint64_t page) {
    UnwrittenEntry entry = {(uint32_t)(number << UNWRITTEN_GRANULE_SHIFT >> 32),
                            (uint32_t)(page >> UNWRITTEN_PAGE_SHIFT)};
    send(shadow, shadow->directory + number % UNWRITTEN_ENTRY_COUNT * sizeof entry, &entry,
         sizeof entry, SHADOW_LANE);
}

static bool add_granule(Shadow *shadow, uint64_t number) {
    Granule *granule = map_put(&shadow->granules, key_of(number));
    if (!granule)
        return false;
    *granule = (Granule){number, pages_take(&shadow->pages)};
    send(shadow, granule->page, pinned_of(shadow)->written, UNWRITTEN_PAGE_SIZE, SHADOW_LANE);
    send_entry(shadow, number, granule->page);
    return true;
}

/* A granule whose entry another has taken goes without. */
bool shadow_cover(Shadow *shadow, DeepRange range) {
    uint64_t first = range.low / UNWRITTEN_GRANULE_SIZE;
    uint64_t last = (range.high - 1) / UNWRITTEN_GRANULE_SIZE;
    size_t lacking = 0;
    for (uint64_t number = first; number <= last; number++)
        lacking += !map_find(&shadow->granules, key_of(number));
    if (!pages_reserve(&shadow->pages, shadow->lane.context, lacking))
        return false;
    for (uint64_t number = first; number <= last; number++)
        if (!map_find(&shadow->granules, key_of(number)) && !add_granule(shadow, number))
            return false;
    return true;
}

void shadow_uncover(Shadow *shadow, DeepRange range) {
    for (uint64_t number = round_up_to(range.low, UNWRITTEN_GRANULE_SIZE) / UNWRITTEN_GRANULE_SIZE;
         number < range.high / UNWRITTEN_GRANULE_SIZE; number++) {
        uint64_t page = page_of(shadow, number);
        if (!page)
            continue;
        send_entry(shadow, number, 0);
        map_remove(&shadow->granules, key_of(number));
        pages_return(&shadow->pages, page);
    }
}

/* Both ends are between cells. */
static void fill(Shadow *shadow, DeepRange range, const uint8_t *bytes, uint64_t stream) {
    while (range.low < range.high) {
        uint64_t offset = range.low % UNWRITTEN_GRANULE_SIZE;
        uint64_t room = UNWRITTEN_GRANULE_SIZE - offset;
        uint64_t size = range.high - range.low < room ? range.high - range.low : room;
        uint64_t page = page_of(shadow, range.low / UNWRITTEN_GRANULE_SIZE);
        if (page)
            send(shadow, page + offset / UNWRITTEN_CELL_SIZE, bytes, size / UNWRITTEN_CELL_SIZE,
                 stream);
        range.low += size;
    }
}

static DeepRange whole_cells_in(DeepRange range) {
    return (DeepRange){round_up_to(range.low, UNWRITTEN_CELL_SIZE),
                       range.high - range.high % UNWRITTEN_CELL_SIZE};
}

void shadow_set_unwritten(Shadow *shadow, DeepRange range, uint64_t stream) {
    const Pinned *pinned = pinned_of(shadow);
    DeepRange cells = whole_cells_in(range);
    fill(shadow, cells, pinned->unwritten, stream);
    if (cells.high < range.high && cells.low <= cells.high)
        fill(shadow, (DeepRange){cells.high, cells.high + UNWRITTEN_CELL_SIZE},
             &pinned->tails[range.high - cells.high], stream);
}

/* Notes the part of the range that is in the cell of `address`. False when the whole cell is to be
 * marked instead: the edge's place is taken, or the cell is now complete. */
static bool note_edge(Shadow *shadow, DeepRange range, uint64_t address) {
    uint64_t cell = address / UNWRITTEN_CELL_SIZE;
    volatile uint64_t *place = &shadow->notes->edges[cell % UNWRITTEN_EDGE_COUNT];
    uint64_t edge = *place ? *place : cell << 8;
    if (edge >> 8 != cell)
        return false;
    for (uint64_t bit = 0; bit < UNWRITTEN_CELL_SIZE; bit++)
        if (cell * UNWRITTEN_CELL_SIZE + bit - range.low < range.high - range.low)
            edge |= 1U << bit;
    shadow->edge_count += !*place;
    *place = edge;
    return (uint8_t)edge != UINT8_MAX;
}

void shadow_set_written(Shadow *shadow, DeepRange range, uint64_t stream) {
    DeepRange cells = whole_cells_in(range);
    if (range.low < cells.low && !note_edge(shadow, range, range.low))
        cells.low -= UNWRITTEN_CELL_SIZE;
    if (cells.high < range.high && !note_edge(shadow, range, range.high))
        cells.high += UNWRITTEN_CELL_SIZE;
    fill(shadow, cells, pinned_of(shadow)->written, stream);
}

void shadow_forget_edges(Shadow *shadow, DeepRange range) {
    uint64_t *edges = shadow->notes->edges;
    for (size_t i = 0; shadow->edge_count && i < UNWRITTEN_EDGE_COUNT; i++)
        if (edges[i] &&
            (edges[i] >> 8) * UNWRITTEN_CELL_SIZE - range.low < range.high - range.low) {
            edges[i] = 0;
            shadow->edge_count--;
        }
}
