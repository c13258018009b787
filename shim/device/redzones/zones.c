#include "shim/device/redzones/zones.h"

#include "shim/base/heap.h"
#include "shim/base/sorted_map.h"
#include "shim/device/redzones/padding_size.h"
#include "shim/state/journal.h"

#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    uint64_t key;
    Zone *zone;
} Listing;

static SortedMap by_base = SORTED_MAP_OF(Listing);
static Area *areas;
static atomic_size_t counts[ZONE_STATES];
static _Atomic uint64_t block_bytes, total_cost;
static _Atomic pid_t owner;

/* A pool's block may start where its arena does, but no two redzones start at one address. */
static uint64_t key_for(uint64_t base, uint64_t size, bool is_pooled) {
    return is_pooled ? ~(base + size) : base;
}

static uint64_t key_of(const Allocation *block) {
    return key_for(block->base, block->size, block->marks & MARK_POOLED);
}

static void link_last(Zone *zone, ZoneState state) {
    Area *area = zone->area;
    zone->state = state;
    zone->next = NULL;
    zone->previous = area->lists[state].last;
    *(zone->previous ? &zone->previous->next : &area->lists[state].first) = zone;
    area->lists[state].last = zone;
    area->lists[state].count++;
    counts[state]++;
}

static void unlink_zone(Zone *zone) {
    Area *area = zone->area;
    *(zone->previous ? &zone->previous->next : &area->lists[zone->state].first) = zone->next;
    *(zone->next ? &zone->next->previous : &area->lists[zone->state].last) = zone->previous;
    area->lists[zone->state].count--;
    counts[zone->state]--;
}

void zone_move(Zone *zone, ZoneState state) {
    unlink_zone(zone);
    link_last(zone, state == ZONE_RETIRED && zone->is_pooled ? ZONE_SPENT : state);
}

void zone_watch(Zone *zone) {
    if (!owner)
        owner = getpid();
    zone->since = journal_last_launch();
    zone_move(zone, ZONE_UNPAINTED);
}

bool zones_were_watched(void) {
    return owner == getpid();
}

Area *areas_first(void) {
    return areas;
}

Area *area_of(uint64_t context) {
    Area *area = areas;
    while (area && area->lane.context != context)
        area = area->next;
    return area;
}

static Area *area_for(const Allocation *block) {
    Area *area = area_of(block->context);
    if (area)
        return area;
    area = heap_allocate(sizeof *area);
    if (area) {
        *area = (Area){.next = areas, .lane.context = block->context, .device = block->device};
        areas = area;
    }
    return area;
}

Zone *zone_at(uint64_t base) {
    const Listing *listing = sorted_find(&by_base, base);
    return listing ? listing->zone : NULL;
}

Zone *zone_of(const Allocation *block) {
    Zone *zone = zone_at(key_of(block));
    return zone && zone->serial == block->serial ? zone : NULL;
}

Zone *zone_add(const Allocation *block, uint32_t padding) {
    Zone *old = zone_at(key_of(block));
    if (old)
        zone_remove(old);
    Area *area = area_for(block);
    Zone *zone = area ? heap_allocate(sizeof *zone) : NULL;
    Listing *listing = zone ? sorted_add(&by_base, key_of(block)) : NULL;
    if (!listing) {
        heap_release(zone, sizeof *zone);
        return NULL;
    }
    listing->zone = zone;
    *zone = (Zone){.area = area,
                   .base = block->base,
                   .size = block->size,
                   .serial = block->serial,
                   .padding = padding,
                   .is_pooled = block->marks & MARK_POOLED,
                   .is_pinned = block->kind == MEMORY_PINNED};
    link_last(zone, ZONE_RETIRED);
    if (zone->is_pooled)
        return zone;
    block_bytes += zone->size;
    total_cost += padding_cost(zone->size, padding);
    return zone;
}

void zone_remove(Zone *zone) {
    if (!zone->is_pooled) {
        block_bytes -= zone->size;
        total_cost -= padding_cost(zone->size, zone->padding);
    }
    unlink_zone(zone);
    sorted_remove(&by_base, key_for(zone->base, zone->size, zone->is_pooled));
    heap_release(zone, sizeof *zone);
}

void area_remove(Area *area) {
    for (int state = 0; state < ZONE_STATES; state++)
        while (area->lists[state].first)
            zone_remove(area->lists[state].first);
    Area **link = &areas;
    while (*link != area)
        link = &(*link)->next;
    *link = area->next;
    lane_release(&area->lane);
    heap_release(area, sizeof *area);
}

uint64_t zone_start(const Zone *zone) {
    return zone->is_freed ? zone->base : zone->base + zone->size;
}

uint64_t zone_length(const Zone *zone) {
    if (zone->is_freed)
        return zone->size;
    return zone->padding < ZONE_SIZE_LIMIT ? zone->padding : ZONE_SIZE_LIMIT;
}

size_t zones_in_state(ZoneState state) {
    return counts[state];
}

uint64_t zones_block_bytes(void) {
    return block_bytes;
}

uint64_t zones_padding_cost(void) {
    return total_cost;
}
