#include "shim/checks/kernel_arguments.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/map.h"
#include "shim/checks/bad_arguments.h"
#include "shim/checks/deep/foresight.h"
#include "shim/checks/parameter_types.h"
#include "shim/checks/pending.h"
#include "shim/checks/pools.h"
#include "shim/state/captures.h"
#include "shim/state/graphs.h"
#include "shim/state/handles.h"
#include "shim/state/launch.h"
#include "shim/state/peers.h"
#include "shim/state/pointers.h"
#include "shim/state/regions.h"
#include "shim/state/stacks.h"

#include <stdatomic.h>

enum {
    FREE_DOUBTS = 16,
    LIVE_BITS = 4
};

/* Pointers that this thread has found live. They stay so until some block ends. */
typedef struct {
    uint64_t pointer, epoch;
} Live;

static _Thread_local Live known_live[1 << LIVE_BITS];

/* Settling a doubt costs system calls. So a parameter whose odd values keep proving harmless, such
 * as a large count, is looked into ever more rarely. */
static bool is_worth_settling(Doubts *doubts, uint64_t value) {
    if (value == doubts->harmless_value)
        return false;
    uint64_t count = doubts->count;
    if (count < FREE_DOUBTS || !(count & (count - 1)))
        return true;
    atomic_store_explicit(&doubts->count, count + 1, memory_order_relaxed);
    return false;
}

static COLD Finding *settle(const Work *work, const ArgumentWord *word, const Allocation *ended) {
    size_t index = word->index == NO_PARAMETER ? 0 : word->index;
    Doubts *doubts = &work->signature->notes->doubts[index][ended != NULL];
    bool is_held = ended && ended->fate == FATE_QUARANTINED;
    uint64_t key = ended ? word->value ^ ended->serial << 32 : word->value;
    if (is_held ? key == doubts->harmless_value : !is_worth_settling(doubts, key))
        return NULL;
    Finding *finding =
        ended ? confirm_ended_pointer(work, word, ended) : confirm_host_pointer(work, word);
    if (!finding) {
        doubts->harmless_value = key;
        doubts->count++;
    }
    return finding;
}

static COLD Finding *check_reach(const Work *work, uint64_t context, const ArgumentWord *word,
                                 const Allocation *block) {
    int owner = owner_out_of_reach(block, word->value, context);
    return owner < 0 ? NULL : confirm_foreign_pointer(work, word, block, owner);
}

/* Returns whether the word points into a block that its pool has freed. */
static COLD bool check_in_pool(const Work *work, const ArgumentWord *word, Finding **finding) {
    Nest nest;
    if (!pool_nest_at(word->value, &nest) || nest.levels[nest.count - 1].fate == FATE_LIVE)
        return false;
    *finding = check_pool_argument(work, word, &nest);
    return true;
}

static bool may_be_reported(const KernelTypes *types, const ArgumentWord *word) {
    TypeClass type_class = parameter_class(types, word->index);
    if (type_class == CLASS_POINTER)
        return true;
    return type_class != CLASS_SCALAR && types->author != AUTHOR_LAMBDA &&
           types->author != AUTHOR_LIBRARY;
}

/* A node cannot hold the end of a buffer that is younger than itself. */
static Target target_for(const Work *work, uint64_t value, Allocation *block) {
    Target target = pointer_target(value, block);
    Allocation ended;
    if (target != TARGET_BESIDE || !work->is_node || block->serial <= work->newest_block ||
        block->kind == MEMORY_VMM || !allocation_containing(value, &ended) ||
        ended.fate == FATE_LIVE || ended.serial > work->newest_block)
        return target;
    *block = ended;
    return TARGET_ENDED;
}

static Live *place_of(uint64_t pointer) {
    return &known_live[hash_index(pointer, LIVE_BITS)];
}

static Finding *check_word(const Work *work, uint64_t context, const ArgumentWord *word) {
    Live *live = place_of(word->value);
    Live now = {word->value, allocations_epoch()};
    if (!context && live->pointer == now.pointer && live->epoch == now.epoch)
        return NULL;
    const KernelTypes *types = work->signature->notes->types;
    if (types && !may_be_reported(types, word))
        return NULL;
    bool may_be_pointer =
        word->is_whole && (!types || parameter_class(types, word->index) == CLASS_POINTER);
    Allocation block;
    Finding *in_pool;
    switch (target_for(work, word->value, &block)) {
    case TARGET_LIVE:
        if (pool_blocks_exist() && check_in_pool(work, word, &in_pool))
            return in_pool;
        *live = now;
        return may_be_pointer && context ? check_reach(work, context, word, &block) : NULL;
    case TARGET_ENDED:
        /* A graph's own memory comes back at each replay. */
        if (block.kind == MEMORY_GRAPH || (!may_be_pointer && word->value != block.base))
            return NULL;
        return settle(work, word, &block);
    case TARGET_UNKNOWN:
        return may_be_pointer ? settle(work, word, NULL) : NULL;
    default:
        return NULL;
    }
}

/* Keeps the first error, or else the first warning. */
static Finding *graver(Finding *first, Finding *second) {
    bool keeps_first = first && (!second || first->severity <= second->severity);
    finding_release(keeps_first ? second : first);
    return keeps_first ? first : second;
}

static bool is_exempt(const Work *work) {
    return !work->kernel[0] || work->signature->notes->caller != CALLER_PROGRAM;
}

/* A word in a struct matters only if it is a block's address. */
static bool is_worth_checking(const ArgumentWord *word) {
    return word_may_be_address(word->value) && (word->is_whole || regions_may_hold(word->value));
}

/* `context` is 0 when other devices' memory is not to be looked for. */
static OUT_OF_LINE Finding *check_work(const Work *work, uint64_t context) {
    Finding *finding = NULL;
    for (ArgumentWord word = {0}; work_next_word(work, &word);) {
        Finding *found = is_worth_checking(&word) ? check_word(work, context, &word) : NULL;
        if (found)
            finding = graver(finding, found);
    }
    if (finding && finding->severity == SEVERITY_WARNING && deep_will_judge(work)) {
        finding_release(finding);
        return NULL;
    }
    if (finding)
        finding->kernel = work->kernel;
    return finding;
}

/* A kernel runs on the device of its stream, which need not be the current one. */
static OUT_OF_LINE uint64_t current_context_if_of(uint64_t stream) {
    uint64_t context = driver_current_context();
    Handle handle;
    bool is_current = stream <= STREAM_PER_THREAD ||
                      (handle_find(stream, API_STREAM, &handle) && handle.context == context);
    return is_current ? context : 0;
}

static uint64_t context_among_devices(uint64_t stream) {
    return devices_are_several() ? current_context_if_of(stream) : 0;
}

static OUT_OF_LINE Finding *pass_on(Finding *finding, Call *call) {
    if (!finding || finding->severity == SEVERITY_ERROR)
        return finding;
    pending_add(finding, call_stack(call));
    return NULL;
}

static bool holds_only_known_pointers(const Work *work) {
    uint64_t epoch = allocations_epoch();
    for (size_t end = sizeof(uint64_t); end <= work->argument_size; end += sizeof(uint64_t)) {
        uint64_t word = work_word(work, end - sizeof word);
        if (word_may_be_address(word) &&
            (place_of(word)->pointer != word || place_of(word)->epoch != epoch))
            return false;
    }
    return true;
}

/* What a graph will be given is known only at its replay. */
HOT Finding *check_launch(Call *call) {
    const Work *work = launch_read(call);
    if (!work || is_exempt(work) || stream_is_captured(work->stream))
        return NULL;
    uint64_t context = context_among_devices(work->stream);
    if (!context && holds_only_known_pointers(work))
        return NULL;
    return pass_on(check_work(work, context), call);
}

Finding *check_replay(Call *call) {
    WorkList *kernels = graph_to_check(call_get(call, ROLE_HANDLE), allocations_epoch());
    if (!kernels)
        return NULL;
    uint64_t context = context_among_devices(call_stream(call));
    Finding *finding = NULL;
    for (size_t i = 0; i < kernels->count; i++) {
        Work *work = kernels->kernels[i];
        bool is_skipped = work->report || work->may_change || is_exempt(work);
        Finding *found =
            is_skipped ? NULL : check_work(work, work->context == context ? context : 0);
        work->is_blamed = found && found->severity == SEVERITY_ERROR;
        finding_cite(found, 0, work->stack, "the kernel was put in the graph here");
        finding = graver(finding, found);
    }
    work_list_release(kernels);
    return pass_on(finding, call);
}
