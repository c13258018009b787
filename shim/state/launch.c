#include "shim/state/launch.h"

#include "shim/base/hot.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/state/allocations.h"
#include "shim/state/code.h"
#include "shim/state/per_thread.h"
#include "shim/state/pool_access.h"
#include "shim/state/stacks.h"

#include <pthread.h>
#include <string.h>

enum {
    EXTRA_LIMIT = 16
};

/* The argument words of the driver's launch functions. A cooperative launch ends before `extra`. */
enum {
    KERNEL_WORD = 0,
    GRID_WORD = 1,
    BLOCK_WORD = 4,
    BLOCK_Z_WORD = REGISTER_WORDS,
    STREAM_WORD = REGISTER_WORDS + 2,
    ARGUMENTS_WORD,
    EXTRA_WORD
};

/* And those of cuLaunchKernelEx. */
enum {
    EX_CONFIG_WORD,
    EX_KERNEL_WORD,
    EX_ARGUMENTS_WORD,
    EX_EXTRA_WORD
};

typedef struct {
    const Call *call;
    Work work;
    uint8_t arguments[ARGUMENT_LIMIT];
} Scratch;

static const PerThread scratches = {.size = sizeof(Scratch)};
static _Thread_local void *own_scratch;
static _Atomic uint64_t epoch_of_newest_kernel;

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

static OUT_OF_LINE size_t copy_buffer(uint8_t *bytes, const Signature *signature,
                                      const uint64_t *extra) {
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
    if (call->operation->roles[EX_CONFIG_WORD] == ROLE_PARAMS) {
        const LaunchConfig *config = (const LaunchConfig *)*call_word(call, EX_CONFIG_WORD);
        if ((uint64_t)config < NULL_PAGE)
            return false;
        node->function = *call_word(call, EX_KERNEL_WORD);
        node->arguments = *call_word(call, EX_ARGUMENTS_WORD);
        node->extra = *call_word(call, EX_EXTRA_WORD);
        memcpy(node->grid, config->grid, sizeof node->grid);
        memcpy(node->block, config->block, sizeof node->block);
        *stream = config->stream;
    } else {
        bool has_extra = call->function->stack_words > EXTRA_WORD - REGISTER_WORDS;
        node->function = *call_word(call, KERNEL_WORD);
        node->arguments = *call_word(call, ARGUMENTS_WORD);
        node->extra = has_extra ? *call_word(call, EXTRA_WORD) : 0;
        for (int axis = 0; axis < 3; axis++) {
            node->grid[axis] = (uint32_t)*call_word(call, GRID_WORD + axis);
            node->block[axis] =
                (uint32_t)*call_word(call, axis < 2 ? BLOCK_WORD + axis : BLOCK_Z_WORD);
        }
        *stream = *call_word(call, STREAM_WORD);
    }
    if (!*stream)
        *stream = call->per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
    return true;
}

/* A node's first version has no `kernel`, and must have a function. */
HOT Work *launch_read_node(const KernelNode *node) {
    Scratch *scratch = per_thread(&scratches, &own_scratch);
    if (!scratch)
        return NULL;
    const Signature *signature = signature_of(node_kernel(node));
    Work *work = &scratch->work;
    scratch->call = NULL;
    /* An initializer would clear it with an instruction that is slow to start. */
    work->serial = work->context = work->stream = work->epoch = 0;
    work->frame = work->thread_top = work->argument_size = 0;
    work->stack = work->replay = work->report = 0;
    work->finished = work->met_fault = work->may_change = false;
    work->is_blamed = work->crosses_blocks = false;
    work->function = NULL;
    work->kernel = signature->name;
    work->is_node = true;
    work->newest_block = allocations_last_serial();
    work->signature = signature;
    work->arguments = scratch->arguments;
    memcpy(work->grid, node->grid, sizeof work->grid);
    memcpy(work->block, node->block, sizeof work->block);
    if (node->arguments >= NULL_PAGE)
        work->argument_size =
            gather(scratch->arguments, signature, (const uint64_t *)node->arguments);
    else if (node->extra >= NULL_PAGE)
        work->argument_size =
            copy_buffer(scratch->arguments, signature, (const uint64_t *)node->extra);
    return work;
}

/* glibc keeps a thread's descriptor just above its stack. */
HOT void launch_note_caller(Work *work, Call *call) {
    work->frame = (uint64_t)call->root->return_slot;
    work->thread_top = (uint64_t)pthread_self();
    work->crosses_blocks = pool_access_is_open_here();
    KernelNotes *notes = work->signature->notes;
    if (notes->caller == CALLER_UNKNOWN)
        notes->caller = call_origin(call) == ORIGIN_PROGRAM ? CALLER_PROGRAM : CALLER_LIBRARY;
}

HOT Work *launch_read(Call *call) {
    KernelNode node = {0};
    uint64_t stream = 0;
    Work *work = read_launch(call, &node, &stream) ? launch_read_node(&node) : NULL;
    if (!work)
        return NULL;
    work->stream = stream;
    work->function = call->root->function;
    work->is_node = false;
    launch_note_caller(work, call);
    ((Scratch *)own_scratch)->call = call;
    return work;
}

static OUT_OF_LINE Work *read_again(Call *call) {
    return launch_read(call);
}

Work *launch_take(Call *call) {
    Scratch *scratch = own_scratch;
    Work *work = scratch && scratch->call == call ? &scratch->work : read_again(call);
    if (!work)
        return NULL;
    ((Scratch *)own_scratch)->call = NULL;
    KernelNotes *notes = work->signature->notes;
    if (notes->launched_in != kernels_epoch()) {
        notes->launched_in = kernels_epoch();
        epoch_of_newest_kernel = allocations_epoch();
    }
    return work;
}

uint64_t launches_epoch_of_newest_kernel(void) {
    return epoch_of_newest_kernel;
}
