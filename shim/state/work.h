/* What is kept of one launch, one kernel of a graph, or one copy. */
#ifndef CUDACHECK_SHIM_STATE_WORK_H
#define CUDACHECK_SHIM_STATE_WORK_H

#include "shim/api/call.h"
#include "shim/state/signatures.h"

#include <string.h>

typedef struct {
    uint64_t serial; /* the order over all streams; the kernels of one replay share it */
    uint64_t context;
    uint64_t stream;
    const ApiFunction *function; /* the root call that queued it */
    const char *kernel;          /* lasting; NULL for a copy, empty when the name is not known */
    uint32_t grid[3], block[3];
    StackId stack;              /* where it was launched, captured or added as a node */
    StackId replay;             /* where its graph was launched, or 0 */
    unsigned report;            /* the error that was reported about it, or 0 */
    bool finished;              /* a wait has shown that it ended well */
    bool met_fault;             /* its own call returned a fault, so it may never have run */
    uint64_t newest_block;      /* allocations_last_serial() when it was queued */
    uint64_t epoch;             /* allocations_epoch() then */
    uint64_t frame, thread_top; /* the launching thread's stack lies between these */
    bool is_node;               /* of a graph */
    bool may_change;            /* a node whose arguments the device can replace */
    bool is_blamed;             /* a node that the report of the replay in progress covers */
    bool crosses_blocks;        /* a pool launched it to work on its own memory */
    const Signature *signature; /* NULL for a copy */
    const uint8_t *arguments;   /* as the kernel sees them, from its first parameter on */
    size_t argument_size;       /* what was kept, which may be less than all */
} Work;

/* The arguments of a copy or a memset; of the first, for a batch. An array's address is 0. */
typedef struct {
    uint64_t destination, source, size;
} CopyArguments;

/* A copy that owns its arguments; NULL when memory has run out. */
Work *work_copy(const Work *work);

/* Takes what work_copy gave, or NULL. It lasts while a list still has it. */
void work_release(Work *work);

static inline uint64_t work_threads(const Work *work) {
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (uint64_t)work->grid[axis] * work->block[axis];
    return threads;
}

/* The aligned 8 bytes at `offset` in the arguments; 0 past what was kept. */
static inline uint64_t work_word(const Work *work, size_t offset) {
    uint64_t word = 0;
    if (offset + sizeof word <= work->argument_size)
        memcpy(&word, work->arguments + offset, sizeof word);
    return word;
}

/* Goes through the words that may hold a pointer, from `ArgumentWord word = {0}`. Each launch
 * does. */
static inline bool work_next_word(const Work *work, ArgumentWord *word) {
    if (word->next >= word->end && !signature_next_parameter(work->signature, word))
        return false;
    word->value = work_word(work, word->next);
    word->offset = word->next - word->start;
    word->next += sizeof(uint64_t);
    return word->next <= work->argument_size;
}

/* The kernels of a graph. It does not change once it is shared. */
typedef struct {
    _Atomic size_t shares;
    size_t capacity, count;
    size_t unpaid_bytes; /* memory that the journal has yet to count against its limit */
    Work *kernels[];
} WorkList;

WorkList *work_list_new(size_t capacity);
void work_list_add(WorkList *list, Work *work);
WorkList *work_list_share(WorkList *list);
void work_list_release(WorkList *list);

#endif
