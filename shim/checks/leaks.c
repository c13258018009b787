#include "shim/checks/leaks.h"

#include "shim/base/map.h"
#include "shim/checks/cite.h"
#include "shim/state/stacks.h"

typedef struct {
    Allocation first;
    uint64_t count, bytes;
} Site;

/* Libraries and caching allocators keep their memory to the end on purpose. */
static bool is_leaked(const Allocation *block) {
    return block->fate == FATE_LIVE && block->kind != MEMORY_SYMBOL &&
           block->kind != MEMORY_GRAPH && !(block->marks & MARK_BLAMED) &&
           stack_origin(block->made) == ORIGIN_PROGRAM;
}

static Finding *describe(const Site *site) {
    if (site->count == 1)
        return finding_new("leak", PROVEN, "%s from here is never released",
                           allocation_words(&site->first).text);
    return finding_new("leak", PROVEN, "%s %ss from here, %s in all, are never released",
                       grouped(site->count).text, memory_noun(site->first.kind),
                       counted(site->bytes, "byte").text);
}

void check_leaks(uint64_t inherited, LeakVisitor *visit) {
    Map sites = MAP_OF(Site);
    StackId last = 0;
    Allocation block;
    for (uint64_t at = 0; allocation_from(at, &block); at = block.base + 1) {
        Site *site =
            block.serial > inherited && is_leaked(&block) ? map_put(&sites, block.made) : NULL;
        if (!site)
            continue;
        if (site->count++ == 0)
            site->first = block;
        site->bytes += block.size;
        last = block.made > last ? block.made : last;
    }
    for (StackId stack = 1; stack <= last; stack++) {
        const Site *site = map_find(&sites, stack);
        Finding *finding = site ? describe(site) : NULL;
        if (finding)
            visit(finding, stack);
        finding_release(finding);
    }
    map_clear(&sites);
}
