#include "shim/state/stack_store.h"

#include "shim/state/depot.h"
#include "shim/state/python/backward.h"
#include "shim/state/python/interpreter.h"

/* A native stack's words are frames, each with its module's number above the offset. A joined one's
 * are a native stack and its Python frames. */
enum {
    OFFSET_BITS = 48
};
static const uint64_t OFFSET_MASK = (UINT64_C(1) << OFFSET_BITS) - 1;

static void meet(Module *module) {
    if (!module || module->unwound)
        return;
    interpreter_consider(module);
    backward_consider(module);
    module->unwound = true;
}

StackId stack_store(uint64_t *addresses, size_t depth) {
    Module *modules[STACK_DEPTH_LIMIT];
    modules_containing(addresses, modules, depth);
    /* An interpreter that dlopen brought may be closed at any time, unless it is on the stack. */
    bool in_python = interpreter_is_programs_own();
    for (size_t i = 0; i < depth; i++) {
        meet(modules[i]);
        in_python |= interpreter_is(modules[i]);
        uint64_t number = modules[i] ? modules[i]->number : 0;
        uint64_t offset = addresses[i] - (modules[i] ? modules[i]->bias : 0);
        addresses[i] = number << OFFSET_BITS | (offset & OFFSET_MASK);
    }
    StackId id = depot_keep(addresses, depth);
    return id && in_python ? id | STACK_MAY_BE_IN_PYTHON : id;
}

StackId stack_join(StackId native, uint32_t frames) {
    StackId id = frames ? depot_keep((uint64_t[]){native, frames}, 2) : 0;
    return id ? id | STACK_JOINED : native;
}

bool stack_frame(StackId stack, size_t index, Frame *frame) {
    const DepotEntry *found = depot_entry(stack);
    if (stack & STACK_JOINED)
        found = depot_entry((uint32_t)found->words[0]);
    if (index >= found->count)
        return false;
    frame->module = module_numbered(found->words[index] >> OFFSET_BITS);
    frame->offset = found->words[index] & OFFSET_MASK;
    return true;
}

uint32_t stack_python_frames(StackId stack) {
    return stack & STACK_JOINED ? (uint32_t)depot_entry(stack)->words[1] : 0;
}
