#include "shim/device/coverage/counts.h"

#include "common/coverage_map.h"
#include "common/sections.h"
#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/lock.h"
#include "shim/device/coverage/instances.h"
#include "shim/device/deep/prepare.h"
#include "shim/device/own_waits.h"
#include "shim/device/time_share.h"
#include "shim/state/captures.h"
#include "shim/state/contexts.h"
#include "shim/state/faults.h"
#include "shim/state/launched.h"

enum {
    ENDING_PATIENCE_MS = 10000,
    CONTEXT_LIMIT = 256
};

static atomic_int mishaps;
static atomic_uint architecture;

/* A fault makes the counters unreadable, so they are also read after waits, now and then. */
static TimeShare for_checkpoints = {.parts = 200, .allowance = 10 * MILLISECOND};

static void note_loss(void) {
    mishaps |= faults_happened() ? COUNTS_LOST_TO_FAULT : COUNTS_UNREADABLE;
}

static bool enter(uint64_t context) {
    return DRIVER_CALL(cuCtxPushCurrent_v2, context) == STATUS_SUCCESS;
}

static void leave(void) {
    DRIVER_CALL(cuCtxPopCurrent_v2, (uint64_t) & (uint64_t){0});
}

static bool locate(Instance *instance) {
    if (!enter(instance->context))
        return false;
    int mode = driver_relax_capture();
    instance->device = driver_current_device();
    architecture = (unsigned)(driver_device_attribute(DEVICE_CAPABILITY_MAJOR) * 10 +
                              driver_device_attribute(DEVICE_CAPABILITY_MINOR));
    bool is_found = rewritten_variable(instance->module, COVERAGE_VARIABLE, &instance->address,
                                       &instance->size);
    driver_restore_capture(mode);
    leave();
    return is_found && instance->size >= instance->row_length * sizeof(uint64_t);
}

/* `found` is NULL until the driver has been asked. */
static bool mark_unread(const Rewritten *module, uint64_t context, const Instance *found) {
    lock_take(LOCK_COVERAGE);
    Instance *instance = instance_find(module, context);
    if (!instance && found)
        instance = instance_add(found);
    if (instance)
        instance->is_unread = true;
    lock_drop(LOCK_COVERAGE);
    return instance;
}

static void expect_counts(uint64_t kernel, uint64_t stream, uint64_t context) {
    const Rewritten *module = rewritten_of_kernel(kernel);
    Word row = {0};
    row.start = module ? rewritten_section(module, COVERAGE_ROW_SECTION, &row.length) : NULL;
    if (!row.start)
        return;
    if (!module->is_library)
        context = module->context;
    else if (!context)
        context = launch_context(stream);
    Instance found = {.module = module, .context = context, .row_length = section_number(row)};
    if (mark_unread(module, context, NULL))
        return;
    if (fault_is_claimed(driver_current_device()) || !locate(&found) ||
        !mark_unread(module, context, &found))
        note_loss();
}

/* A question about the legacy stream would break a capture. */
static void expect_counts_of_node(const KernelNode *node) {
    uint64_t context = node->function ? 0 : node->context;
    if (!context && captures_active())
        context = driver_current_context();
    expect_counts(node_kernel(node), STREAM_LEGACY, context);
}

static void expect_counts_anywhere(void) {
    size_t cursor = 0;
    lock_take(LOCK_COVERAGE);
    for (Instance *instance; (instance = instances_next(&cursor));)
        instance->is_unread = true;
    lock_drop(LOCK_COVERAGE);
}

/* With no call, all end. */
static bool ends(const Call *call, const Instance *instance) {
    if (!call)
        return true;
    if (call->operation->kind == OP_UNLOAD_CODE)
        return instance->module->code == call_get(call, ROLE_CODE);
    return teardown_aims_at(call, instance->context, instance->device);
}

static size_t find_unread(const Call *call, UsedContext *found) {
    size_t count = 0, cursor = 0;
    lock_take(LOCK_COVERAGE);
    for (const Instance *each; count < CONTEXT_LIMIT && (each = instances_next(&cursor));) {
        size_t known = 0;
        while (known < count && found[known].handle != each->context)
            known++;
        if (known == count && each->is_unread && ends(call, each))
            found[count++] = (UsedContext){each->context, each->device};
    }
    lock_drop(LOCK_COVERAGE);
    return count;
}

static bool runs_out_of_work(UsedContext context, unsigned patience_ms) {
    if (fault_is_claimed(context.device) || !enter(context.handle))
        return true;
    bool is_idle = own_wait_for_idle(patience_ms);
    leave();
    return is_idle;
}

/* Another thread may launch at any time, and takes the lock afterwards to mark its instance. So
 * marks are cleared if the context is idle under the lock, or if this is the last reading. Returns
 * whether all were read. */
static bool read_context(const Call *call, UsedContext context, bool is_last) {
    bool is_whole = true;
    size_t cursor = 0;
    lock_take(LOCK_COVERAGE);
    bool is_done = is_last || runs_out_of_work(context, 0);
    for (Instance *each; (each = instances_next(&cursor));) {
        if (each->context != context.handle || !each->is_unread || !ends(call, each))
            continue;
        bool is_read = !fault_is_claimed(each->device) && instance_read(each);
        each->is_unread = !is_last && !(is_read && is_done);
        is_whole &= is_read;
    }
    lock_drop(LOCK_COVERAGE);
    return is_whole;
}

static void collect(const Call *call, unsigned patience_ms) {
    UsedContext unread[CONTEXT_LIMIT];
    for (size_t i = find_unread(call, unread); i--;) {
        bool is_idle = runs_out_of_work(unread[i], patience_ms);
        if (!read_context(call, unread[i], true))
            note_loss();
        else if (!is_idle && !captures_active())
            mishaps |= COUNTS_UNFINISHED;
    }
}

void counts_collect(unsigned patience_ms) {
    collect(NULL, patience_ms);
}

static void drop_ended(const Call *call) {
    size_t cursor = 0;
    lock_take(LOCK_COVERAGE);
    for (Instance *instance; (instance = instances_next(&cursor));) {
        if (!ends(call, instance))
            continue;
        if (instance->is_unread)
            note_loss();
        instance_drop(instance);
        cursor = 0;
    }
    lock_drop(LOCK_COVERAGE);
}

static void take_checkpoint(void) {
    uint64_t start = clock_ns();
    lock_take(LOCK_COVERAGE);
    bool is_due = time_share_allows(&for_checkpoints, start);
    lock_drop(LOCK_COVERAGE);
    if (!is_due || captures_active())
        return;
    read_context(NULL, (UsedContext){driver_current_context(), driver_current_device()}, false);
    lock_take(LOCK_COVERAGE);
    time_share_spend(&for_checkpoints, start, clock_ns());
    lock_drop(LOCK_COVERAGE);
}

static bool waits(const Call *call) {
    OperationKind kind = call->operation->kind;
    return kind == OP_WAIT_CONTEXT || kind == OP_WAIT_STREAM || kind == OP_WAIT_EVENT ||
           (kind == OP_COPY && !call_is_async(call));
}

void counts_before(const Call *call) {
    if (call->operation->kind == OP_UNLOAD_CODE ||
        (call_ends_context(call) && teardown_is_last_use(call)))
        collect(call, ENDING_PATIENCE_MS);
}

void counts_after(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (call->status != STATUS_SUCCESS)
        return;
    const KernelNode *node = kernel_node_of(call);
    if (node)
        expect_counts_of_node(node);
    else if (kind == OP_LAUNCH)
        expect_counts(call_get(call, ROLE_KERNEL), launch_stream(call), 0);
    else if (kind == OP_LAUNCH_GRAPH)
        expect_counts_anywhere();
    else if (waits(call))
        take_checkpoint();
    else if (kind == OP_UNLOAD_CODE || kind == OP_DETACH_CONTEXT ||
             (call_ends_context(call) && teardown_happened(call)))
        drop_ended(call);
}

void counts_take(const Rewritten *module, Text *numbers) {
    lock_take(LOCK_COVERAGE);
    instances_take_sums(module, numbers);
    lock_drop(LOCK_COVERAGE);
}

unsigned counts_architecture(void) {
    return architecture;
}

int counts_take_mishaps(void) {
    return atomic_exchange(&mishaps, 0);
}

void counts_forget(void) {
    instances_forget();
    mishaps = 0;
}
