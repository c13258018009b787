/* Keeps each call stack once, as modules and offsets with any Python frames, and for ever. */
#ifndef CUDACHECK_SHIM_STATE_STACK_STORE_H
#define CUDACHECK_SHIM_STATE_STACK_STORE_H

#include "shim/api/call.h"
#include "shim/base/modules.h"

enum {
    STACK_DEPTH_LIMIT = 64
};

typedef struct {
    const Module *module; /* NULL for code outside any; `offset` is then its address */
    uint64_t offset;      /* of an instruction, as the module's file numbers it */
} Frame;

/* An id is a number in the depot, with these flags. */
#define STACK_MAY_BE_IN_PYTHON (UINT32_C(1) << 30)
#define STACK_JOINED (UINT32_C(1) << 31)

/* Overwrites `addresses`, which are of instructions. 0 when memory has run out. */
StackId stack_store(uint64_t *addresses, size_t depth);

/* `native` itself when there are no Python frames, or memory has run out. */
StackId stack_join(StackId native, uint32_t frames);

/* The native frames. False past the outermost. */
bool stack_frame(StackId stack, size_t index, Frame *frame);

/* For python_frame; 0 when it has none. */
uint32_t stack_python_frames(StackId stack);

#endif
