#include "shim/state/launched.h"

#include "shim/api/fault_statuses.h"
#include "shim/api/launch_abi.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/base/plain_name.h"
#include "shim/base/rewriting.h"
#include "shim/state/captures.h"
#include "shim/state/code.h"
#include "shim/state/rewritten.h"
#include "shim/state/signatures.h"

enum {
    CHECK_LIMIT = 3
};

/* All of it lasts, and equal strings are the same. */
typedef struct {
    const char *symbol;
    const char *refusal;
    const char *left_out[CHECK_LIMIT]; /* the reasons */
} Outcome;

typedef struct {
    uint64_t epoch;
    Outcome outcome;
} Known;

static Map by_handle = MAP_OF(Known);
static Map in_graphs = MAP_OF(Outcome); /* that wait for a replay */
static Map counted_keys = MAP_OF(bool);
static KernelCounts totals;

static Outcome find_outcome(uint64_t handle) {
    Outcome outcome = {.symbol = signature_of(handle)->name};
    const Rewritten *module = rewritten_of_kernel(handle);
    if (!module)
        outcome.refusal = rewritten_refusal(handle);
    for (int i = 0; module && check_name(i); i++) {
        Word reason = rewritten_left_out(module, outcome.symbol, check_name(i));
        if (rewriting_checks() >> i & 1)
            outcome.left_out[i] = name_keep(reason.start, reason.length);
    }
    return outcome;
}

static Outcome outcome_of(uint64_t handle) {
    uint64_t epoch = kernels_epoch();
    lock_take(LOCK_REWRITTEN);
    const Known *found = map_find(&by_handle, handle);
    Known known = found ? *found : (Known){0};
    lock_drop(LOCK_REWRITTEN);
    if (known.epoch == epoch)
        return known.outcome;
    known = (Known){epoch, find_outcome(handle)};
    lock_take(LOCK_REWRITTEN);
    Known *place = map_put(&by_handle, handle);
    if (place)
        *place = known;
    lock_drop(LOCK_REWRITTEN);
    return known.outcome;
}

static uint64_t key_of(const Outcome *outcome) {
    return hash_bytes(outcome, sizeof *outcome) | 1;
}

static void add_gap(const Outcome *outcome, const char *reason, const char *check) {
    Phrase name = plain_function_name(outcome->symbol);
    kernel_counts_add_group(
        &totals, &(KernelGroup){
                     reason, check, 1, {name.text[0] ? name_keep(name.text, sizeof name) : NULL}});
}

static void count(const Outcome *outcome) {
    bool *is_counted = map_put(&counted_keys, key_of(outcome));
    if (!is_counted || *is_counted)
        return;
    *is_counted = true;
    int missing = 0;
    if (outcome->refusal)
        add_gap(outcome, outcome->refusal, NULL);
    for (int i = 0; i < CHECK_LIMIT; i++) {
        if (outcome->left_out[i]) {
            add_gap(outcome, outcome->left_out[i], check_name(i));
            missing |= 1 << i;
        }
    }
    totals.launched++;
    totals.checked += !outcome->refusal && (!missing || missing != rewriting_checks());
}

static void note(uint64_t handle, bool is_node) {
    Outcome outcome = outcome_of(handle);
    lock_take(LOCK_REWRITTEN);
    Outcome *waiting = is_node ? map_put(&in_graphs, key_of(&outcome)) : NULL;
    if (waiting)
        *waiting = outcome;
    else
        count(&outcome);
    lock_drop(LOCK_REWRITTEN);
}

static void note_replay(void) {
    lock_take(LOCK_REWRITTEN);
    size_t cursor = 0;
    for (const Outcome *outcome; (outcome = map_next(&in_graphs, &cursor));)
        count(outcome);
    map_clear(&in_graphs);
    lock_drop(LOCK_REWRITTEN);
}

const KernelNode *kernel_node_of(const Call *call) {
    const Operation *operation = call->operation;
    if (operation->kind != OP_EDIT_GRAPH && operation->kind != OP_GRAPH_NODE)
        return NULL;
    const void *params = (const void *)call_get(call, ROLE_PARAMS);
    const AnyNode *any = operation->edit == EDIT_ANY_NODE ? params : NULL;
    if (any)
        return any->type == NODE_KERNEL ? &any->kernel : NULL;
    return operation->edit == EDIT_KERNEL_NODE ? params : NULL;
}

OUT_OF_LINE void launched_record(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (call->status != STATUS_SUCCESS && (kind != OP_LAUNCH || !status_is_sticky(call->status)))
        return;
    const KernelNode *node = kernel_node_of(call);
    if (node)
        note(node_kernel(node), true);
    else if (kind == OP_LAUNCH)
        note(call_get(call, ROLE_KERNEL), stream_is_captured(launch_stream(call)));
    else if (kind == OP_LAUNCH_GRAPH)
        note_replay();
}

void launched_counts(KernelCounts *counts) {
    lock_take(LOCK_REWRITTEN);
    *counts = totals;
    lock_drop(LOCK_REWRITTEN);
    counts->is_deep = rewriting_checks();
}

bool launched_any_unchecked(void) {
    lock_take(LOCK_REWRITTEN);
    bool has_gaps = totals.group_count;
    lock_drop(LOCK_REWRITTEN);
    return has_gaps;
}

void launched_clear(void) {
    lock_take(LOCK_REWRITTEN);
    map_clear(&in_graphs);
    map_clear(&counted_keys);
    totals = (KernelCounts){0};
    lock_drop(LOCK_REWRITTEN);
}
