#include "shim/device/coverage/uncounted.h"

#include "common/coverage_map.h"
#include "common/sections.h"
#include "shim/base/json.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/state/launched.h"
#include "shim/state/rewritten.h"
#include "shim/state/signatures.h"

typedef struct {
    const char *refused; /* its symbol, if it was */
} Seen;

static Map seen = MAP_OF(Seen);
static size_t lineless_count;
static const char *lineless_example;

static bool lacks_lines(const Rewritten *module, const char *symbol) {
    Word kernels;
    kernels.start = rewritten_section(module, COVERAGE_LINELESS_SECTION, &kernels.length);
    return section_take_line(&kernels, symbol, &(Word){0});
}

static void note_kernel(uint64_t handle) {
    const char *symbol = signature_of(handle)->name; /* equal ones are the same string */
    const Rewritten *module = rewritten_of_kernel(handle);
    uint64_t key = hash_mix(hash_mix(1, (uint64_t)symbol), !module) | 1;
    lock_take(LOCK_COVERAGE);
    Seen *kernel = !symbol || map_find(&seen, key) ? NULL : map_put(&seen, key);
    if (kernel && !module)
        kernel->refused = symbol;
    if (kernel && module && lacks_lines(module, symbol) && !lineless_count++)
        lineless_example = symbol;
    lock_drop(LOCK_COVERAGE);
}

void uncounted_note(const Call *call) {
    if (call->status != STATUS_SUCCESS)
        return;
    const KernelNode *node = kernel_node_of(call);
    if (node)
        note_kernel(node_kernel(node));
    else if (call->operation->kind == OP_LAUNCH)
        note_kernel(call_get(call, ROLE_KERNEL));
}

void uncounted_list_refused(Text *json) {
    size_t cursor = 0;
    lock_take(LOCK_COVERAGE);
    for (const Seen *kernel; (kernel = map_next(&seen, &cursor));)
        if (kernel->refused)
            json_string(json, NULL, kernel->refused);
    lock_drop(LOCK_COVERAGE);
}

size_t uncounted_take_lineless(const char **example) {
    lock_take(LOCK_COVERAGE);
    size_t count = lineless_count;
    *example = lineless_example;
    lineless_count = 0;
    lock_drop(LOCK_COVERAGE);
    return count;
}
