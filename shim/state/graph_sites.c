#include "shim/state/graph_sites.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"

/* Each kernel is filed under its node, its content, and its turn among those of that content. */
enum {
    KEYS_PER_SITE = 3
};

typedef struct {
    uint64_t context, newest_block;
    StackId stack;
} Site;

static Map newer = MAP_OF(Site), older = MAP_OF(Site);
static Map captured_turns = MAP_OF(uint64_t);

/* Padding between parameters is left out, since the driver need not keep it. */
static uint64_t content_of(const Work *work) {
    const Signature *signature = work->signature;
    uint64_t hash = hash_mix((uint64_t)signature, hash_bytes(work->grid, sizeof work->grid));
    for (size_t i = 0; i < signature->count; i++) {
        Parameter parameter = signature->parameters[i];
        if ((size_t)parameter.offset + parameter.size <= work->argument_size)
            hash = hash_mix(hash, hash_bytes(work->arguments + parameter.offset, parameter.size));
    }
    return hash | 1;
}

static uint64_t key_of(uint64_t content, uint64_t node_or_turn) {
    return hash_mix(content, node_or_turn) | 1;
}

static uint64_t next_turn(Map *turns, uint64_t content) {
    uint64_t *turn = map_put(turns, content);
    return turn ? ++*turn : 0;
}

static void put(uint64_t key, Site site) {
    if (newer.count >= (size_t)KEYS_PER_SITE * SITE_LIMIT) {
        map_clear(&older);
        older = newer;
        newer = (Map)MAP_OF(Site);
    }
    Site *kept = map_put(&newer, key);
    if (kept)
        *kept = site;
}

static const Site *find(uint64_t key) {
    const Site *site = map_find(&newer, key);
    return site ? site : map_find(&older, key);
}

static void add(uint64_t node, const Work *work) {
    uint64_t content = content_of(work);
    Site site = {work->context, work->newest_block, work->stack};
    lock_take(LOCK_GRAPHS);
    put(content, site);
    put(key_of(content, node ? node : next_turn(&captured_turns, content)), site);
    lock_drop(LOCK_GRAPHS);
}

void sites_add_captured(const Work *work) {
    add(0, work);
}

void sites_add_node(uint64_t node, const Work *work) {
    add(node, work);
}

void sites_assign(NodeList *list) {
    Map turns = MAP_OF(uint64_t);
    lock_take(LOCK_GRAPHS);
    for (Node *node = list->nodes; node != list->nodes + list->count; node++) {
        uint64_t content = content_of(node->work);
        uint64_t turn = next_turn(&turns, content);
        /* A node that was just captured may have the handle of one that has gone. */
        const Site *site =
            map_find(&captured_turns, content) ? NULL : find(key_of(content, node->handle));
        site = site ? site : find(key_of(content, turn));
        const Site *newest = find(content);
        site = site ? site : newest;
        if (!site)
            continue;
        node->work->stack = site->stack;
        node->work->context = site->context;
        /* The match may be wrong, and a node that seems too old is accused of what it never held.
         */
        if (newest)
            node->work->newest_block = newest->newest_block;
        put(key_of(content, node->handle), *site);
    }
    lock_drop(LOCK_GRAPHS);
    map_clear(&turns);
}

void sites_end_capture(const NodeList *captured, bool is_last) {
    lock_take(LOCK_GRAPHS);
    if (is_last)
        map_clear(&captured_turns);
    for (size_t i = 0; captured_turns.count && i < captured->count; i++)
        map_remove(&captured_turns, content_of(captured->nodes[i].work));
    lock_drop(LOCK_GRAPHS);
}
