#include "shim/checks/pool_spans.h"

#include "shim/state/pool_lookup.h"

enum {
    LARGEST_ELEMENT = 16
};

/* Whether a number that comes with the start of `outer` is its length, or leads to a live block. */
static bool measures(const Allocation *outer, uint64_t number, bool may_be_offset) {
    Allocation block;
    for (uint64_t element = 1; number && number <= outer->size && element <= LARGEST_ELEMENT;
         element *= 2) {
        uint64_t address = outer->base + number * element;
        if (number * element == outer->size ||
            (may_be_offset && pool_block_containing(address, &block) && block.base == address &&
             block.fate == FATE_LIVE))
            return true;
    }
    return false;
}

bool launch_spans(const Work *work, const Allocation *outer, bool counts_offsets) {
    bool has_start = false;
    bool has_extent = measures(outer, work_threads(work), false);
    for (size_t offset = 0; offset + sizeof(uint32_t) <= work->argument_size;
         offset += sizeof(uint32_t)) {
        uint32_t half;
        memcpy(&half, work->arguments + offset, sizeof half);
        uint64_t word = offset % sizeof word ? 0 : work_word(work, offset);
        has_start |= word == outer->base;
        has_extent |= word == outer->base + outer->size || measures(outer, half, counts_offsets) ||
                      measures(outer, word, counts_offsets);
    }
    return has_start && has_extent;
}

bool launch_spans_pool(const Work *work, const Allocation *block) {
    Nest nest;
    pool_nest_at(block->base, &nest);
    for (size_t i = 0; i < nest.count && nest.levels[i].serial != block->serial; i++)
        if (launch_spans(work, &nest.levels[i], false))
            return true;
    return false;
}
