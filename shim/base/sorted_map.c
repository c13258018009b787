#include "shim/base/sorted_map.h"

#include "shim/base/heap.h"

#include <stdbool.h>
#include <string.h>

/* A node is an array of slots in order, and the unused ones at its end have this key. A leaf's
 * slots are records. The others' are links: the least key under a child, then the child. Sizes and
 * places within a node are counted in words. */
#define UNUSED UINT64_MAX

enum {
    LINK_WORDS = 2,
    LINE_WORDS = 8, /* of the cache */
    NODE_WORDS = 64,
    MERGED_WORDS = NODE_WORDS * 3 / 4
};

static size_t slot_words(const SortedMap *map, unsigned level) {
    return level ? LINK_WORDS : map->record_words;
}

static uint64_t *child_of(const uint64_t *link) {
    return (uint64_t *)link[1];
}

/* The last slot whose key is at most `key`, or else the first. No load in the first loop depends on
 * another, so all the node's cache lines are fetched together. */
static uint64_t *slot_for(uint64_t *node, size_t step, uint64_t key) {
    __builtin_prefetch(node); /* the one line that the loop skips */
    size_t lines = 0;
#pragma GCC unroll 8
    for (size_t at = LINE_WORDS; at < NODE_WORDS; at += LINE_WORDS)
        lines += node[at] <= key;
    uint64_t *line = node + lines * LINE_WORDS;
    size_t slots = 0;
#pragma GCC unroll 4
    for (size_t at = step; at < LINE_WORDS; at += step)
        slots += line[at] <= key;
    return line + slots * step;
}

static size_t words_used(uint64_t *node, size_t step) {
    return node[0] == UNUSED ? 0 : (size_t)(slot_for(node, step, UNUSED - 1) - node) + step;
}

static bool has_room(const uint64_t *node, size_t words) {
    return node[NODE_WORDS - words] == UNUSED;
}

static bool has_next(const uint64_t *node, const uint64_t *slot, size_t step) {
    return slot + step < node + NODE_WORDS && slot[step] != UNUSED;
}

void *sorted_at_or_before(const SortedMap *map, uint64_t key) {
    uint64_t *node = map->root;
    key -= key == UNUSED;
    if (!node || key < node[0])
        return NULL;
    for (unsigned level = map->height; level; level--)
        node = child_of(slot_for(node, LINK_WORDS, key));
    return slot_for(node, map->record_words, key);
}

void *sorted_find(const SortedMap *map, uint64_t key) {
    uint64_t *record = sorted_at_or_before(map, key);
    return record && *record == key ? record : NULL;
}

void *sorted_at_or_after(const SortedMap *map, uint64_t key) {
    if (!map->count || key == UNUSED)
        return NULL;
    uint64_t *node = map->root;
    uint64_t next = UNUSED;
    for (unsigned level = map->height;; level--) {
        size_t step = slot_words(map, level);
        uint64_t *slot = slot_for(node, step, key);
        if (*slot >= key)
            return sorted_find(map, *slot);
        if (has_next(node, slot, step))
            next = slot[step];
        if (!level)
            return sorted_find(map, next);
        node = child_of(slot);
    }
}

void *sorted_next(const SortedMap *map, const void *record) {
    return sorted_at_or_after(map, record ? *(const uint64_t *)record + 1 : 0);
}

static void set_unused(uint64_t *words, size_t count) {
    memset(words, 0xff, count * sizeof *words);
}

static void move_words(uint64_t *to, const uint64_t *from, size_t count) {
    memmove(to, from, count * sizeof *to);
}

static uint64_t *node_create(void) {
    uint64_t *node = heap_allocate(NODE_WORDS * sizeof *node);
    if (node)
        set_unused(node, NODE_WORDS);
    return node;
}

static void node_destroy(uint64_t *node) {
    heap_release(node, NODE_WORDS * sizeof *node);
}

static void open_slot(uint64_t *node, uint64_t *slot, size_t step) {
    move_words(slot + step, slot, (size_t)(node + NODE_WORDS - slot) - step);
}

static void close_slot(uint64_t *node, uint64_t *slot, size_t step) {
    move_words(slot, slot + step, (size_t)(node + NODE_WORDS - slot) - step);
    set_unused(node + NODE_WORDS - step, step);
}

static size_t words_in_pair(const uint64_t *link, size_t step) {
    return words_used(child_of(link), step) + words_used(child_of(link + LINK_WORDS), step);
}

/* Moves slots between the children of `link` and of the next, until the first has `wanted` words.
 */
static void share(uint64_t *link, size_t step, size_t wanted) {
    uint64_t *left = child_of(link);
    uint64_t *right = child_of(link + LINK_WORDS);
    size_t used = words_used(left, step);
    if (used < wanted) {
        move_words(left + used, right, wanted - used);
        close_slot(right, right, wanted - used);
    } else {
        open_slot(right, right, used - wanted);
        move_words(right, left + wanted, used - wanted);
        set_unused(left + wanted, used - wanted);
    }
    link[0] = left[0];
    link[LINK_WORDS] = right[0];
}

/* For a full child of a node that has room. A neighbour's room is used first, since splits alone
 * leave the nodes half empty when keys come in order. */
static bool make_room(uint64_t *node, uint64_t *link, size_t step) {
    if (link > node && has_room(child_of(link - LINK_WORDS), 2 * step)) {
        link -= LINK_WORDS;
    } else if (!has_next(node, link, LINK_WORDS) ||
               !has_room(child_of(link + LINK_WORDS), 2 * step)) {
        uint64_t *fresh = node_create();
        if (!fresh)
            return false;
        open_slot(node, link + LINK_WORDS, LINK_WORDS);
        link[LINK_WORDS + 1] = (uint64_t)fresh;
    }
    share(link, step, words_in_pair(link, step) / step / 2 * step);
    return true;
}

/* The node has room. */
static uint64_t *add_under(const SortedMap *map, uint64_t *node, unsigned level, uint64_t key) {
    size_t step = slot_words(map, level);
    uint64_t *slot = slot_for(node, step, key);
    if (!level) {
        slot += *slot < key ? step : 0;
        open_slot(node, slot, step);
        memset(slot, 0, step * sizeof *slot);
        *slot = key;
        return slot;
    }
    size_t child_step = slot_words(map, level - 1);
    if (!has_room(child_of(slot), child_step)) {
        if (!make_room(node, slot, child_step))
            return NULL;
        slot = slot_for(node, step, key);
    }
    uint64_t *record = add_under(map, child_of(slot), level - 1, key);
    *slot = *child_of(slot);
    return record;
}

static bool add_root(SortedMap *map) {
    uint64_t *root = node_create();
    if (!root)
        return false;
    if (map->root) {
        root[0] = map->root[0];
        root[1] = (uint64_t)map->root;
        map->height++;
    }
    map->root = root;
    return true;
}

void *sorted_add(SortedMap *map, uint64_t key) {
    bool fits = map->root && has_room(map->root, slot_words(map, map->height));
    if (key == UNUSED || !(fits || add_root(map)))
        return NULL;
    uint64_t *record = add_under(map, map->root, map->height, key);
    map->count += record != NULL;
    return record;
}

static void drop_child(uint64_t *node, uint64_t *link) {
    node_destroy(child_of(link));
    close_slot(node, link, LINK_WORDS);
}

static bool merge_if_sparse(uint64_t *node, uint64_t *link, size_t step) {
    size_t used = words_in_pair(link, step);
    if (used > MERGED_WORDS)
        return false;
    share(link, step, used);
    drop_child(node, link + LINK_WORDS);
    return true;
}

/* For a child that has lost a slot. */
static void tidy(uint64_t *node, uint64_t *link, size_t step) {
    *link = *child_of(link);
    if (*link == UNUSED) {
        drop_child(node, link);
    } else if (has_room(child_of(link), NODE_WORDS / 2)) {
        bool merged = link > node && merge_if_sparse(node, link - LINK_WORDS, step);
        if (!merged && has_next(node, link, LINK_WORDS))
            merge_if_sparse(node, link, step);
    }
}

static bool remove_under(const SortedMap *map, uint64_t *node, unsigned level, uint64_t key) {
    size_t step = slot_words(map, level);
    uint64_t *slot = slot_for(node, step, key);
    bool found = level ? remove_under(map, child_of(slot), level - 1, key) : *slot == key;
    if (found && level)
        tidy(node, slot, slot_words(map, level - 1));
    else if (found)
        close_slot(node, slot, step);
    return found;
}

void sorted_remove(SortedMap *map, uint64_t key) {
    if (!map->count || key == UNUSED || !remove_under(map, map->root, map->height, key))
        return;
    map->count--;
    for (; map->height && !has_next(map->root, map->root, LINK_WORDS); map->height--) {
        uint64_t *root = map->root;
        map->root = child_of(root);
        node_destroy(root);
    }
}
