#include "shim/state/launch.h"

#include "shim/api/launch_abi.h"
#include "shim/state/per_thread.h"

#include <string.h>

enum {
    NULL_PAGE = 4096,
    EXTRA_LIMIT = 16
};

typedef struct {
    const Call *call;
    Work work;
    uint8_t arguments[ARGUMENT_LIMIT];
} Scratch;

static const PerThread scratches = {.size = sizeof(Scratch)};
static _Thread_local void *own_scratch;

static void read_dimensions(const Call *call, Role role, uint32_t dimensions[3]) {
    const ApiMember *parameter = call_parameter(call, role);
    if (parameter->kind == API_STRUCT)
        memcpy(dimensions, call_bytes(call, parameter), 3 * sizeof *dimensions);
    else
        for (int axis = 0; axis < 3; axis++)
            dimensions[axis] = (uint32_t)*call_word(call, parameter[axis].place);
}

void launch_dimensions(const Call *call, uint32_t grid[3], uint32_t block[3]) {
    read_dimensions(call, ROLE_GRID, grid);
    read_dimensions(call, ROLE_BLOCK, block);
}

static size_t at_most(size_t size, size_t limit) {
    return size < limit ? size : limit;
}

/* The driver reads the same bytes. What it would refuse as null is left alone. */
static size_t gather(uint8_t *bytes, const Signature *signature, const uint64_t *values) {
    size_t size = at_most(signature->size, ARGUMENT_LIMIT);
    memset(bytes, 0, size);
    for (size_t i = 0; i < signature->count; i++) {
        Parameter parameter = signature->parameters[i];
        if (parameter.offset >= size)
            continue;
        if (values[i] < NULL_PAGE)
            return 0;
        uint8_t *place = bytes + parameter.offset;
        size_t length = at_most(parameter.size, size - parameter.offset);
        if (length == sizeof(uint64_t))
            memcpy(place, (const void *)values[i], sizeof(uint64_t));
        else if (length == sizeof(uint32_t))
            memcpy(place, (const void *)values[i], sizeof(uint32_t));
        else
            memcpy(place, (const void *)values[i], length);
    }
    return size;
}

static size_t copy_buffer(uint8_t *bytes, const Signature *signature, const uint64_t *extra) {
    uint64_t buffer = 0;
    size_t size = 0;
    for (int i = 0; i < EXTRA_LIMIT && extra[i] != EXTRA_END; i += 2) {
        if (extra[i] == EXTRA_BUFFER)
            buffer = extra[i + 1];
        else if (extra[i] == EXTRA_BUFFER_SIZE && extra[i + 1] >= NULL_PAGE)
            memcpy(&size, (const void *)extra[i + 1], sizeof size);
        else
            return 0;
    }
    if (buffer < NULL_PAGE)
        return 0;
    size = at_most(signature->has_layout ? at_most(size, signature->size) : size, ARGUMENT_LIMIT);
    memcpy(bytes, (const void *)buffer, size);
    return size;
}

static bool read_launch(const Call *call, KernelNode *node, uint64_t *stream) {
    node->function = call_get(call, ROLE_KERNEL);
    node->arguments = call_get(call, ROLE_ARGUMENTS);
    node->extra = call_get(call, ROLE_EXTRA);
    *stream = call_stream(call);
    if (call->operation->roles[0] != ROLE_PARAMS) {
        launch_dimensions(call, node->grid, node->block);
        return true;
    }
    const LaunchConfig *config = (const LaunchConfig *)call_get(call, ROLE_PARAMS);
    if ((uint64_t)config < NULL_PAGE)
        return false;
    memcpy(node->grid, config->grid, sizeof node->grid);
    memcpy(node->block, config->block, sizeof node->block);
    if (config->stream)
        *stream = config->stream;
    return true;
}

Work *launch_read(const Call *call) {
    Scratch *scratch = per_thread(&scratches, &own_scratch);
    KernelNode node;
    uint64_t stream = 0;
    if (!scratch)
        return NULL;
    scratch->call = NULL;
    if (!read_launch(call, &node, &stream))
        return NULL;
    const Signature *signature = signature_of(node.function);
    Work *work = &scratch->work;
    *work = (Work){.stream = stream,
                   .function = call->root->function,
                   .kernel = signature->name,
                   .signature = signature,
                   .arguments = scratch->arguments};
    memcpy(work->grid, node.grid, sizeof work->grid);
    memcpy(work->block, node.block, sizeof work->block);
    if (node.arguments >= NULL_PAGE)
        work->argument_size =
            gather(scratch->arguments, signature, (const uint64_t *)node.arguments);
    else if (node.extra >= NULL_PAGE)
        work->argument_size =
            copy_buffer(scratch->arguments, signature, (const uint64_t *)node.extra);
    scratch->call = call;
    return work;
}

Work *launch_take(const Call *call) {
    Scratch *scratch = own_scratch;
    Work *work = scratch && scratch->call == call ? &scratch->work : launch_read(call);
    if (work)
        ((Scratch *)own_scratch)->call = NULL;
    return work;
}
