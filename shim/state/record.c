#include "shim/state/record.h"

#include "shim/api/driver.h"
#include "shim/api/dump_abi.h"
#include "shim/api/launch_abi.h"
#include "shim/base/names.h"
#include "shim/state/captures.h"
#include "shim/state/code.h"
#include "shim/state/handles.h"
#include "shim/state/journal.h"
#include "shim/state/kept_images.h"
#include "shim/state/peers.h"
#include "shim/state/pool_access.h"
#include "shim/state/pool_blocks.h"
#include "shim/state/record_graph.h"
#include "shim/state/record_memory.h"
#include "shim/state/record_work.h"
#include "shim/state/rewritten.h"
#include "shim/state/stacks.h"

static void record_handle(Call *call) {
    uint64_t value = call_output(call, ROLE_OUT);
    ApiKind kind = call->operation->kind == OP_CREATE_STREAM ? API_STREAM : API_EVENT;
    Handle known;
    if (call->function->layer == LAYER_RUNTIME && handle_find(value, kind, &known) &&
        known.fate == FATE_LIVE)
        return;
    Handle handle = {.kind = kind, .made = call_stack(call), .device = -1};
    if (call_parameter(call, ROLE_FLAGS) && kind == API_STREAM)
        handle.is_blocking = !(call_get(call, ROLE_FLAGS) & STREAM_IS_NON_BLOCKING);
    else if (call_parameter(call, ROLE_FLAGS))
        handle.is_timed = !(call_get(call, ROLE_FLAGS) & EVENT_IS_UNTIMED);
    /* A green context's stream does not belong to the current context. */
    if (!call_parameter(call, ROLE_HANDLE)) {
        handle.context = driver_current_context();
        handle.device = (int16_t)driver_current_device();
    }
    handles_add(value, &handle);
}

static void record_teardown(Call *call) {
    if (!teardown_happened(call))
        return;
    Teardown teardown = teardown_of(call);
    teardown.stack = call_stack(call);
    allocations_reset(&teardown);
    pool_blocks_drop_stranded();
    handles_reset(&teardown);
    journal_reset(&teardown);
    kernels_unload(0);
    rewritten_reset(&teardown);
    peers_reset(&teardown);
    contexts_reset(&teardown);
}

static void record_kernel(const Call *call) {
    Kernel kernel = {.code = code_owner(call_get(call, ROLE_CODE))};
    kernel.symbol = name_keep((const char *)call_get(call, ROLE_NAME), KERNEL_NAME_LIMIT);
    kernel_find(call_get(call, ROLE_KERNEL), &kernel);
    kernel.is_function = call->operation->kind == OP_GET_FUNCTION;
    kernels_add(call_output(call, ROLE_OUT), kernel);
}

static void record_code(const Call *call) {
    uint64_t code = call_output(call, ROLE_OUT);
    code_set_image(code, call_get(call, ROLE_IMAGE));
    code_set_owner(code, 0);
    image_keep(code, call_get(call, ROLE_IMAGE), (const char *)call_get(call, ROLE_PATH));
}

static void record_success(Call *call) {
    switch (call->operation->kind) {
    case OP_ALLOCATE:
        record_allocation(call);
        break;
    case OP_RESERVE_ADDRESSES:
        record_reservation(call);
        break;
    case OP_ALLOCATION_NODE:
        record_graph_node(call);
        break;
    case OP_GRAPH_NODE:
        record_graph_node(call);
        record_graph_edit(call);
        break;
    case OP_EDIT_GRAPH:
        record_graph_edit(call);
        break;
    case OP_ENABLE_PEER:
    case OP_DISABLE_PEER:
        peers_set_access(call_get(call, ROLE_HANDLE), call->operation->kind == OP_ENABLE_PEER);
        break;
    case OP_EXPORT:
        allocation_mark(call_get(call, ROLE_POINTER), MARK_EXPORTED);
        break;
    case OP_CREATE_CONTEXT:
        contexts_add(call_output(call, ROLE_OUT));
        break;
    case OP_DESTROY_CONTEXT:
    case OP_RESET_DEVICE:
    case OP_RELEASE_DEVICE:
        record_teardown(call);
        break;
    case OP_DETACH_CONTEXT:
        kernels_unload(0);
        break;
    case OP_LOAD_CODE:
        record_code(call);
        break;
    case OP_GET_MODULE:
        code_set_image(call_output(call, ROLE_OUT), code_image(call_get(call, ROLE_CODE)));
        code_set_owner(call_output(call, ROLE_OUT), call_get(call, ROLE_CODE));
        break;
    case OP_UNLOAD_CODE:
        allocations_unload(call_get(call, ROLE_CODE), call_stack(call));
        pool_blocks_drop_stranded();
        break;
    case OP_GET_KERNEL:
    case OP_GET_FUNCTION:
        record_kernel(call);
        break;
    default:
        break;
    }
}

/* Ahead of the call, since another thread may be given the same handles at once. */
static void forget_code(uint64_t code) {
    code_set_image(code, 0);
    image_drop(code);
    rewritten_unload(code);
    kernels_unload(code);
}

void record_before(Call *call) {
    OperationKind kind = call->operation->kind;
    if (kind == OP_REGISTER_VARIABLE)
        variables_add(call_get(call, ROLE_POINTER),
                      (Variable){call_get(call, ROLE_NAME), call_get(call, ROLE_SIZE)});
    if (call->function->layer != LAYER_DRIVER)
        return;
    if ((kind == OP_BEGIN_CAPTURE || kind == OP_EDIT_GRAPH || kind == OP_GRAPH_NODE) &&
        pool_access_is_open_here())
        pool_access_note_graph();
    if (kind == OP_FREE)
        record_freeing(call);
    else if (kind == OP_DESTROY_HANDLE)
        call->freed_serial = handle_end(call_get(call, ROLE_HANDLE), call_stack(call));
    else if (kind == OP_BEGIN_CAPTURE)
        captures_beginning();
    else if (kind == OP_UNLOAD_CODE)
        forget_code(call_get(call, ROLE_CODE));
    record_work_before(call);
}

static void record_destroyed(const Call *call) {
    uint64_t handle = call_get(call, ROLE_HANDLE);
    if (!status_keeps_object(call->status) && captures_active())
        captures_end(handle, true);
    else if (status_keeps_object(call->status) && call->freed_serial)
        handle_revive(handle);
}

static void record_capture_end(const Call *call) {
    captures_end(call_stream(call), call->status == STATUS_SUCCESS);
    record_captured_graph(call);
}

void record_after(Call *call) {
    OperationKind kind = call->operation->kind;
    bool succeeded = call->status == STATUS_SUCCESS;
    if (succeeded && (kind == OP_CREATE_STREAM || kind == OP_CREATE_EVENT))
        record_handle(call);
    /* A global's destructor may run after the runtime has shut down. */
    if (kind == OP_FREE && call->status == STATUS_DEINITIALIZED)
        allocation_mark(call_get(call, ROLE_POINTER), MARK_BLAMED);
    if (kind == OP_OTHER || call->function->layer != LAYER_DRIVER)
        return;
    record_work_after(call);
    if (kind == OP_FREE)
        record_freed(call);
    else if (kind == OP_DESTROY_HANDLE)
        record_destroyed(call);
    else if (kind == OP_BEGIN_CAPTURE)
        captures_begun(call_stream(call), call_stack(call), succeeded);
    else if (kind == OP_END_CAPTURE && !driver_stream_is_capturing(call_stream(call)))
        record_capture_end(call);
    else if (succeeded)
        record_success(call);
}
