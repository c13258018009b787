#include "shim/device/deep/memory.h"

#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/rounding.h"
#include "shim/device/deep/stations.h"
#include "shim/device/fences/space.h"
#include "shim/device/fences/vmm.h"
#include "shim/state/alerts.h"

#include <string.h>

enum {
    COPIED_FILL_LIMIT = 64 << 20
};

static bool map_at(uint64_t start, uint64_t length, int device) {
    uint64_t memory;
    if (vmm_create(&memory, length, device) != STATUS_SUCCESS)
        return false;
    bool is_mapped = vmm_map(memory, start, length, device) == STATUS_SUCCESS;
    vmm_release(memory);
    return is_mapped;
}

/* cuMemAlloc would give an address that the program has just freed, or one next to its buffers,
 * where the very mistakes that are looked for would land. */
static uint64_t allocate_apart(Station *station, uint64_t size) {
    uint64_t granule = vmm_granule(station->device);
    uint64_t length = granule ? round_up_to(size, granule) : 0;
    uint64_t start = length ? space_take(length, granule) : 0;
    Mapping *mapping = start ? heap_allocate(sizeof *mapping) : NULL;
    if (mapping && map_at(start, length, station->device)) {
        *mapping = (Mapping){station->mappings, start, length};
        station->mappings = mapping;
        return start;
    }
    heap_release(mapping, sizeof *mapping);
    if (start)
        space_return(start);
    return 0;
}

static Station *begin(uint64_t context) {
    Station *station = station_open(context);
    if (!station || !turn_take(&station->lane_turn))
        return NULL;
    if (lane_enter(&station->lane))
        return station;
    turn_end(&station->lane_turn);
    return NULL;
}

static void end(Station *station) {
    lane_leave(&station->lane);
    turn_end(&station->lane_turn);
}

uint64_t deep_allocate(uint64_t context, uint64_t size) {
    Station *station = begin(context);
    if (!station)
        return 0;
    uint64_t address = allocate_apart(station, size);
    if (!address && DRIVER_CALL(cuMemAlloc_v2, (uint64_t)&address, size) != STATUS_SUCCESS)
        address = 0;
    end(station);
    return address;
}

void deep_release(uint64_t context, uint64_t address) {
    Station *station = begin(context);
    if (!station)
        return;
    Mapping **link = &station->mappings;
    while (*link && (*link)->start != address)
        link = &(*link)->next;
    Mapping *mapping = *link;
    if (mapping && vmm_unmap(address, mapping->length)) {
        *link = mapping->next;
        space_return(address);
        heap_release(mapping, sizeof *mapping);
    }
    end(station);
}

/* A driver that hides a fault skips copies and calls them done. */
static bool settles(Lane *lane) {
    return lane_wait(lane, true) && !alert_is_raised(ALERT_FAULT);
}

static size_t piece_of(uint64_t size) {
    return size < LANE_READ_LIMIT ? size : LANE_READ_LIMIT;
}

static bool write_piece(Lane *lane, uint64_t address, const uint8_t *bytes, size_t size) {
    memcpy(lane->memory, bytes, size);
    return lane_send(lane, address, size) && settles(lane);
}

static bool read_piece(Lane *lane, uint64_t address, uint8_t *bytes, size_t size) {
    bool is_read = lane_fetch(lane, address, size) && settles(lane);
    if (is_read)
        memcpy(bytes, lane->memory, size);
    return is_read;
}

static bool copy(uint64_t context, uint64_t address, uint8_t *bytes, size_t size, bool to_device) {
    Station *station = begin(context);
    if (!station)
        return false;
    Lane *lane = &station->lane;
    bool is_well = settles(lane);
    for (size_t done = 0; is_well && done < size; done += LANE_READ_LIMIT)
        is_well = to_device ? write_piece(lane, address + done, bytes + done, piece_of(size - done))
                            : read_piece(lane, address + done, bytes + done, piece_of(size - done));
    end(station);
    return is_well;
}

bool deep_write(uint64_t context, uint64_t address, const void *bytes, size_t size) {
    return copy(context, address, (uint8_t *)bytes, size, true);
}

bool deep_read(uint64_t context, void *bytes, uint64_t address, size_t size) {
    return copy(context, address, bytes, size, false);
}

static bool fill_by_copies(Lane *lane, uint64_t address, uint8_t value, uint64_t size) {
    memset(lane->memory, value, piece_of(size));
    for (uint64_t done = 0; done < size; done += LANE_READ_LIMIT)
        if (!lane_send(lane, address + done, piece_of(size - done)))
            return false;
    return true;
}

bool deep_fill(uint64_t context, uint64_t address, uint8_t value, uint64_t size) {
    Station *station = begin(context);
    if (!station)
        return false;
    Lane *lane = &station->lane;
    bool is_well = settles(lane) &&
                   (size <= COPIED_FILL_LIMIT ? fill_by_copies(lane, address, value, size)
                                              : lane_set(lane, address, value, size)) &&
                   settles(lane);
    end(station);
    return is_well;
}
