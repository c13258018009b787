#include "shim/device/unwritten/unwritten.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/base/modules.h"
#include "shim/base/text.h"
#include "shim/device/own_waits.h"
#include "shim/device/unwritten/lifetimes.h"
#include "shim/device/unwritten/reach.h"
#include "shim/device/unwritten/shadows.h"
#include "shim/device/unwritten/watched.h"
#include "shim/device/unwritten/writes.h"
#include "shim/state/captures.h"
#include "shim/state/launch.h"
#include "shim/state/rewritten.h"
#include "shim/state/stacks.h"

static bool shares_pool(const char *name) {
    return starts_with(name, "cuMemPoolSetAccess") || starts_with(name, "cuMemPoolExport");
}

/* Such as the launches that have no place in the table of operations. */
static bool writes_anywhere(const char *name) {
    return (starts_with(name, "cuLaunch") && !starts_with(name, "cuLaunchHostFunc")) ||
           starts_with(name, "cuMemBatchDecompress");
}

bool unwritten_follows(const ApiFunction *function) {
    const char *name = function->name;
    return function->layer == LAYER_DRIVER && unwritten_is_on() &&
           (starts_with(name, "cuStreamWriteValue") || strstr(name, "BatchMemOp") ||
            starts_with(name, "cuTensorMap") || shares_pool(name) || writes_anywhere(name));
}

static void before_kernel(uint64_t handle, const Work *work, bool is_in_graph) {
    const Rewritten *module = rewritten_of_kernel(handle);
    bool marks_stores = module && work && rewritten_checks(module, work->kernel, "uninit");
    lock_take(LOCK_UNWRITTEN);
    reach_kernel((ReachingKernel){work, marks_stores, is_in_graph});
    lock_drop(LOCK_UNWRITTEN);
}

static bool has_private_writes(const char *path) {
    return strstr(path, "/libnvoptix.") || strstr(path, "/libnvjpeg.") ||
           strstr(path, "/libnvidia-opticalflow.") || strstr(path, "/libcudla.");
}

/* Some libraries drive engines of the GPU with no call that can be seen. */
static void look_at_new_libraries(void) {
    static unsigned seen;
    modules_refresh();
    lock_take(LOCK_UNWRITTEN);
    for (const Module *module; (module = module_numbered(seen + 1)); seen++)
        if (has_private_writes(module->path))
            shadows_abandon_all("a library such as OptiX or nvJPEG writes by ways of its own");
    lock_drop(LOCK_UNWRITTEN);
}

static void before_launch(Call *call) {
    const Work *work = launch_read(call);
    before_kernel(call_get(call, ROLE_KERNEL), work, work && stream_is_captured(work->stream));
}

/* It has succeeded, so its parameters can be read; and its graph has not run since. */
static void after_graph_edit(const Call *call) {
    const void *params = (const void *)call_get(call, ROLE_PARAMS);
    const AnyNode *any = params;
    const KernelNode *node = params;
    if (call->operation->edit == EDIT_ANY_NODE && any->type == NODE_KERNEL)
        node = &any->kernel;
    else if (call->operation->edit != EDIT_KERNEL_NODE)
        return;
    before_kernel(node_kernel(node), launch_read_node(node), true);
}

/* A tensor map holds its address in a form of the driver's own. */
static void before_other(const Call *call) {
    const char *name = call->function->name;
    if (shares_pool(name))
        lifetime_share_pools();
    else if (writes_anywhere(name))
        watched_retire(ALL_MEMORY, SHADOW_LANE);
    else if (starts_with(name, "cuTensorMap"))
        watched_expose(ALL_MEMORY);
}

static void catch_up(void) {
    for (Shadow *shadow = shadows_first(); shadow; shadow = shadow->next)
        if (shadow->is_behind && shadow_enter(shadow))
            shadow_leave(shadow);
}

/* A library that asks about a pointer, as MPI, NCCL and cuFile do, may hand it to a network card.
 * A program that does so itself must set an attribute. */
static bool lends_buffer(Call *call) {
    OperationKind kind = call->operation->kind;
    return kind == OP_EXPORT ||
           (kind == OP_QUERY_POINTER && (starts_with(call->function->name, "cuPointerSet") ||
                                         call_origin(call) == ORIGIN_LIBRARY));
}

void unwritten_before(Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_LAUNCH || kind == OP_LAUNCH_GRAPH)
        look_at_new_libraries();
    if (kind == OP_LAUNCH)
        before_launch(call);
    uint64_t lent = lends_buffer(call) ? call_get(call, ROLE_POINTER) : 0;
    lock_take(LOCK_UNWRITTEN);
    catch_up();
    if (lent)
        watched_retire((DeepRange){lent, lent + 1}, SHADOW_LANE);
    else if (kind == OP_LAUNCH_GRAPH)
        reach_replay();
    else if (kind == OP_FREE)
        lifetime_before_free(call);
    else if (kind == OP_OTHER)
        before_other(call);
    writes_before(call);
    lock_drop(LOCK_UNWRITTEN);
}

static void after_teardown(const Call *call) {
    Teardown teardown = teardown_of(call);
    for (Shadow *shadow = shadows_first(), *next; shadow; shadow = next) {
        next = shadow->next;
        if (teardown_takes(&teardown, shadow->lane.context, shadow->device)) {
            watched_forget(shadow);
            shadows_remove(shadow);
        }
    }
}

static void after_success(const Call *call, bool is_librarys) {
    switch (call->operation->kind) {
    case OP_ALLOCATE:
        lifetime_begin(call, is_librarys);
        break;
    case OP_FREE:
        lifetime_after_free(call);
        break;
    case OP_ENABLE_PEER:
        shadows_abandon(shadows_open(call_get(call, ROLE_HANDLE)),
                        "another GPU has been given access");
        break;
    default:
        writes_after_success(call);
        break;
    }
}

void unwritten_after(Call *call) {
    OperationKind kind = call->operation->kind;
    if (call->status != STATUS_SUCCESS)
        return;
    if (kind == OP_GRAPH_NODE || kind == OP_EDIT_GRAPH)
        after_graph_edit(call);
    bool is_librarys = kind == OP_ALLOCATE && call_origin(call) == ORIGIN_LIBRARY;
    lock_take(LOCK_UNWRITTEN);
    if (call_ends_context(call) && teardown_happened(call))
        after_teardown(call);
    after_success(call, is_librarys);
    lock_drop(LOCK_UNWRITTEN);
}

uint64_t unwritten_directory(uint64_t context) {
    if (!unwritten_is_on())
        return 0;
    lock_take(LOCK_UNWRITTEN);
    const Shadow *shadow = shadows_open(context);
    uint64_t directory = shadow ? shadow->directory : 0;
    lock_drop(LOCK_UNWRITTEN);
    return directory;
}

void unwritten_give_up(uint64_t context) {
    lock_take(LOCK_UNWRITTEN);
    shadows_abandon(shadows_find(context), "a kernel has run without its checks");
    lock_drop(LOCK_UNWRITTEN);
}

static bool could_make_room(const Shadow *shadow, const Call *call) {
    uint64_t free, total;
    return shadow && shadow->pages.bytes && driver_memory_info(&free, &total) &&
           call_get(call, ROLE_SIZE) <= free + shadow->pages.bytes;
}

/* The program's work may be waiting for this thread, so the wait has a limit. The second one covers
 * streams that the first does not know. */
static bool outwait_kernels(unsigned patience_ms) {
    if (!own_wait_for_idle(patience_ms) || !own_wait_begin())
        return false;
    bool is_idle = driver_synchronize() == STATUS_SUCCESS;
    own_wait_end();
    return is_idle;
}

bool unwritten_give_back(const Call *call, unsigned patience_ms) {
    uint64_t context = unwritten_is_on() ? driver_current_context() : 0;
    if (!context)
        return false;
    lock_take(LOCK_UNWRITTEN);
    Shadow *shadow = shadows_find(context);
    bool can_help = could_make_room(shadow, call);
    if (can_help)
        shadows_abandon(shadow, "the program needs the memory that the check was using");
    can_help = can_help && !shadow->granules.count && !shadow->is_behind;
    lock_drop(LOCK_UNWRITTEN);
    if (!can_help || !outwait_kernels(patience_ms))
        return false;
    lock_take(LOCK_UNWRITTEN);
    shadow = shadows_find(context);
    if (shadow)
        pages_give_back(&shadow->pages, context);
    lock_drop(LOCK_UNWRITTEN);
    return true;
}
