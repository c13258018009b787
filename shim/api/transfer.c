#include "shim/api/transfer.h"

#include "shim/api/copy_abi.h"
#include "shim/base/peek.h"
#include "shim/base/x86_64_sizes.h"

#include <string.h>

/* a * b + c, or UINT64_MAX. */
static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
        return UINT64_MAX;
    return result;
}

static uint64_t offset_of(const Side *side, uint64_t x, uint64_t y, uint64_t z) {
    return multiply_add(multiply_add(z, side->slice_rows, y), side->pitch, x);
}

uint64_t transfer_reach(const Transfer *transfer, const Side *side) {
    uint64_t extent = offset_of(side, transfer->width, transfer->height - 1, transfer->depth - 1);
    return multiply_add(1, side->offset, extent);
}

static void apply_kind(Transfer *transfer, uint64_t kind) {
    if (kind > COPY_DEVICE_TO_DEVICE)
        return;
    bool to_device = kind == COPY_HOST_TO_DEVICE || kind == COPY_DEVICE_TO_DEVICE;
    bool from_device = kind == COPY_DEVICE_TO_HOST || kind == COPY_DEVICE_TO_DEVICE;
    transfer->sides[0].claim = to_device ? CLAIM_DEVICE : CLAIM_HOST;
    transfer->sides[1].claim = from_device ? CLAIM_DEVICE : CLAIM_HOST;
}

static void set_pointer(Side *side, uint64_t address, Claim claim) {
    side->present = true;
    side->address = address;
    side->claim = claim;
}

/* One pass over the parameters, since each copy is read several times. */
static void read_plain(const Call *call, Transfer *transfer) {
    const Operation *operation = call->operation;
    Side *to = &transfer->sides[0];
    Side *from = &transfer->sides[1];
    for (int position = 0; position < ROLE_LIMIT; position++) {
        Role role = operation->roles[position];
        if (role == ROLE_NONE)
            continue;
        uint64_t value = call_value(call, &call->function->parameters[position]);
        to->is_symbol |= role == ROLE_DST_SYMBOL;
        from->is_symbol |= role == ROLE_SRC_SYMBOL;
        if (role == ROLE_DST || role == ROLE_DST_SYMBOL)
            set_pointer(to, value, operation->destination);
        else if (role == ROLE_SRC || role == ROLE_SRC_SYMBOL)
            set_pointer(from, value, operation->source);
        else if (role == ROLE_SIZE)
            transfer->width = multiply_add(value, operation->element_size, 0);
        else if (role == ROLE_DST_PITCH || role == ROLE_SRC_PITCH)
            (role == ROLE_DST_PITCH ? to : from)->pitch = value;
        else if (role == ROLE_OFFSET)
            (to->is_symbol ? to : from)->offset = value;
        else if (role == ROLE_HEIGHT)
            transfer->height = value;
        else if (role == ROLE_KIND)
            apply_kind(transfer, value);
    }
}

static bool read_batch(const Call *call, size_t index, Transfer *transfer) {
    const uint64_t *destinations = (const uint64_t *)call_get(call, ROLE_DST);
    const uint64_t *sources = (const uint64_t *)call_get(call, ROLE_SRC);
    const uint64_t *sizes = (const uint64_t *)call_get(call, ROLE_SIZE);
    if (index >= call_get(call, ROLE_COUNT) || !destinations || !sources || !sizes)
        return false;
    transfer->sides[0] = (Side){.present = true, .address = destinations[index]};
    transfer->sides[1] = (Side){.present = true, .address = sources[index]};
    transfer->width = sizes[index];
    return true;
}

static Side driver_side(const Copy3DSide *from) {
    uint32_t type = from->memory_type;
    Side side = {
        .present =
            type == MEMORY_TYPE_HOST || type == MEMORY_TYPE_DEVICE || type == MEMORY_TYPE_UNIFIED,
        .address = type == MEMORY_TYPE_HOST ? from->host : from->device,
        .pitch = from->pitch,
        .slice_rows = from->height,
    };
    if (type != MEMORY_TYPE_UNIFIED)
        side.claim = type == MEMORY_TYPE_HOST ? CLAIM_HOST : CLAIM_DEVICE;
    side.offset = offset_of(&side, from->x, from->y, from->z);
    return side;
}

static Side driver_side_2d(const Copy2DSide *from) {
    return driver_side(&(Copy3DSide){.x = from->x,
                                     .y = from->y,
                                     .memory_type = from->memory_type,
                                     .host = from->host,
                                     .device = from->device,
                                     .pitch = from->pitch});
}

static void set_extent(Transfer *transfer, Extent extent) {
    transfer->width = extent.width;
    transfer->height = extent.height;
    transfer->depth = extent.depth;
}

static void read_driver_2d(const Copy2D *copy, Transfer *transfer) {
    transfer->sides[0] = driver_side_2d(&copy->destination);
    transfer->sides[1] = driver_side_2d(&copy->source);
    set_extent(transfer, (Extent){copy->width, copy->height, 1});
}

static void read_driver_3d(const Copy3D *copy, Transfer *transfer) {
    transfer->sides[0] = driver_side(&copy->destination);
    transfer->sides[1] = driver_side(&copy->source);
    set_extent(transfer, (Extent){copy->width, copy->height, copy->depth});
}

static Side runtime_side(const RuntimeCopy3DSide *from) {
    Side side = {.present = true,
                 .address = from->pointer.address,
                 .pitch = from->pointer.pitch,
                 .slice_rows = from->pointer.height};
    side.offset = offset_of(&side, from->x, from->y, from->z);
    return side;
}

/* With an array, the extent counts elements whose size only CUDA knows. */
static bool read_runtime_3d(const RuntimeCopy3D *copy, Transfer *transfer) {
    transfer->sides[0] = runtime_side(&copy->destination);
    transfer->sides[1] = runtime_side(&copy->source);
    set_extent(transfer, copy->extent);
    apply_kind(transfer, copy->kind);
    return !copy->destination.array && !copy->source.array;
}

static bool read_runtime_peer(const RuntimePeerCopy3D *copy, Transfer *transfer) {
    RuntimeCopy3D plain = {copy->source, copy->destination, copy->extent, COPY_DEVICE_TO_DEVICE};
    return read_runtime_3d(&plain, transfer);
}

static void read_memset_3d(const Call *call, Transfer *transfer) {
    RuntimeCopy3DSide side = {0};
    Extent extent;
    memcpy(&side.pointer, call_bytes(call, call_parameter(call, ROLE_DST)), sizeof side.pointer);
    memcpy(&extent, call_bytes(call, call_parameter(call, ROLE_EXTENT)), sizeof extent);
    transfer->sides[0] = runtime_side(&side);
    transfer->sides[0].claim = CLAIM_DEVICE;
    set_extent(transfer, extent);
}

static void read_memset_node(const MemsetNode *node, Transfer *transfer) {
    transfer->sides[0] = (Side){
        .present = true, .claim = CLAIM_DEVICE, .address = node->address, .pitch = node->pitch};
    set_extent(transfer,
               (Extent){multiply_add(node->width, node->element_size, 0), node->height, 1});
}

static bool read_any_node(const TransferNode *node, Transfer *transfer) {
    transfer->is_memset = node->type == TRANSFER_NODE_MEMSET;
    if (transfer->is_memset)
        read_memset_node(&node->memset, transfer);
    else if (node->type == TRANSFER_NODE_COPY)
        read_driver_3d(&node->copy, transfer);
    return transfer->is_memset || node->type == TRANSFER_NODE_COPY;
}

static Side batch_side(const BatchOperand *from, Extent extent) {
    return (Side){.present = true,
                  .address = from->address,
                  .pitch = from->pitch ? from->pitch : extent.width,
                  .slice_rows = from->height ? from->height : extent.height};
}

/* A copy with an array, whose extent is in its elements, reads as empty. */
static bool read_batch_3d(const Call *call, size_t index, Transfer *transfer) {
    uint64_t count = call_parameter(call, ROLE_COUNT) ? call_get(call, ROLE_COUNT) : 1;
    if (index >= count || call_get(call, ROLE_PARAMS) < NULL_PAGE)
        return false;
    const BatchCopy3D *copy = (const BatchCopy3D *)call_get(call, ROLE_PARAMS) + index;
    if (copy->source.type == OPERAND_POINTER && copy->destination.type == OPERAND_POINTER) {
        transfer->sides[0] = batch_side(&copy->destination, copy->extent);
        transfer->sides[1] = batch_side(&copy->source, copy->extent);
        set_extent(transfer, copy->extent);
    }
    return true;
}

static bool read_described(const Call *call, Transfer *transfer) {
    OperationKind kind = call->operation->kind;
    uint64_t address = call_get(call, ROLE_PARAMS);
    const void *params = (const void *)address;
    if (address < NULL_PAGE || (call->returned && !host_can_read(address)))
        return false;
    if (call->function->layer == LAYER_RUNTIME)
        return kind == OP_COPY_3D ? read_runtime_3d(params, transfer)
                                  : read_runtime_peer(params, transfer);
    if (kind == OP_GRAPH_NODE || kind == OP_EDIT_GRAPH)
        return read_any_node(params, transfer);
    if (kind == OP_MEMSET_NODE)
        read_memset_node(params, transfer);
    else if (kind == OP_COPY_2D)
        read_driver_2d(params, transfer);
    else
        read_driver_3d(params, transfer);
    return true;
}

static bool read_single(const Call *call, Transfer *transfer) {
    switch (call->operation->kind) {
    case OP_COPY:
    case OP_MEMSET:
        read_plain(call, transfer);
        return true;
    case OP_MEMSET_3D:
        read_memset_3d(call, transfer);
        return true;
    case OP_COPY_2D:
    case OP_COPY_3D:
    case OP_COPY_3D_PEER:
    case OP_MEMSET_NODE:
    case OP_GRAPH_NODE:
        return read_described(call, transfer);
    case OP_EDIT_GRAPH:
        return call->operation->edit == EDIT_ANY_NODE && read_described(call, transfer);
    default:
        return false;
    }
}

bool transfer_read(const Call *call, size_t index, Transfer *transfer) {
    OperationKind kind = call->operation->kind;
    if (index && kind != OP_COPY_BATCH)
        return false;
    /* Clearing the whole at once compiles to a slow string instruction. */
    transfer->sides[0] = transfer->sides[1] = (Side){0};
    transfer->width = 0;
    transfer->height = transfer->depth = 1;
    transfer->is_memset = kind == OP_MEMSET || kind == OP_MEMSET_3D || kind == OP_MEMSET_NODE;
    bool found;
    if (kind != OP_COPY_BATCH)
        found = read_single(call, transfer);
    else if (call_parameter(call, ROLE_PARAMS))
        found = read_batch_3d(call, index, transfer);
    else
        found = read_batch(call, index, transfer);
    transfer->sides[0].is_destination = true;
    return found;
}
