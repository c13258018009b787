#include "shim/state/stacks.h"

#include "shim/base/hot.h"
#include "shim/base/map.h"
#include "shim/state/per_thread.h"
#include "shim/state/python/backward.h"
#include "shim/state/stack_cache.h"
#include "shim/state/unwind.h"

enum {
    INNER_FRAME_LIMIT = 40,
    JOINED_CACHE_LIMIT = 16384
};

static void clear_joined(void *map) {
    map_clear(map);
}

static const PerThread JOINED_CACHE = {sizeof(Map), clear_joined};
static _Thread_local void *own_joined;

static HOT OUT_OF_LINE StackId join_python(StackId native) {
    uint64_t own = native & STACK_MAY_BE_IN_PYTHON ? python_frames_key() : 0;
    uint32_t borrowed = own ? 0 : backward_frames();
    Map *cache = own || borrowed ? per_thread(&JOINED_CACHE, &own_joined) : NULL;
    if (!cache)
        return native;
    if (!cache->slot_words)
        *cache = (Map)MAP_OF(StackId);
    uint64_t key = hash_mix(own + borrowed, native) | 1;
    const StackId *known = map_find(cache, key);
    if (known)
        return *known;
    if (cache->count >= JOINED_CACHE_LIMIT)
        map_clear(cache);
    StackId id = stack_join(native, own ? python_frames_keep() : borrowed);
    StackId *place = map_put(cache, key);
    if (place)
        *place = id;
    return id;
}

static StackId with_python(StackId native) {
    return native & STACK_MAY_BE_IN_PYTHON || backward_frames() ? join_python(native) : native;
}

/* A return address may already be on the next line, so frames hold the byte before it. */
static OUT_OF_LINE StackId capture(uint64_t first, uint64_t first_instruction) {
    uint64_t trace[INNER_FRAME_LIMIT + STACK_DEPTH_LIMIT];
    modules_refresh();
    size_t count = unwind(trace, sizeof trace / sizeof *trace);
    size_t start = 0;
    while (start < count && trace[start] != first)
        start++;
    size_t depth = 1;
    for (; depth < STACK_DEPTH_LIMIT && start + depth < count && trace[start + depth]; depth++)
        trace[depth] = trace[start + depth] - 1;
    trace[0] = first_instruction;
    return stack_store(trace, depth);
}

static StackId capture_return(uint64_t return_address) {
    return capture(return_address, return_address - 1);
}

StackId stack_from_return(uint64_t return_address) {
    return with_python(capture_return(return_address));
}

StackId stack_from_fault(uint64_t instruction) {
    return with_python(capture(instruction, instruction));
}

StackId stack_of_caller(uint64_t return_address) {
    uint64_t instruction = return_address - 1;
    modules_refresh();
    return stack_store(&instruction, 1);
}

HOT StackId call_stack(Call *call) {
    Call *root = call->root;
    if (!root->stack)
        root->stack = *root->return_slot == root->return_address
                          ? with_python(stack_cached(root->return_slot, capture_return))
                          : stack_from_return(root->return_address);
    return root->stack;
}

Origin stack_origin(StackId stack) {
    Frame frame;
    for (size_t index = 0; stack_frame(stack, index, &frame) && frame.module; index++)
        if (!origin_only_relays(frame.module->origin))
            return frame.module->origin;
    return ORIGIN_PROGRAM;
}

OUT_OF_LINE Origin call_origin(Call *call) {
    modules_refresh();
    const Module *module = module_containing(call->root->return_address);
    bool is_hooked = module && module->origin == ORIGIN_HOOKS;
    if (is_hooked && call->root->operation->kind == OP_QUERY_POINTER)
        return ORIGIN_LIBRARY;
    if (is_hooked || (module && module->origin == ORIGIN_RUNTIME))
        return stack_origin(call_stack(call));
    return module ? module->origin : ORIGIN_PROGRAM;
}
