/* Ties each real CUDA function to a thunk that checks it. */
#ifndef CUDACHECK_SHIM_INTERCEPT_BINDINGS_H
#define CUDACHECK_SHIM_INTERCEPT_BINDINGS_H

#include "shim/api/operations.h"
#include "shim/base/dynamic.h"

enum {
    NO_HANDLE = 254,
    OTHER_HANDLES = 255,
    /* A later release may give a function this many more parameters than the table knows. */
    SPARE_WORDS = 4
};

typedef struct {
    _Alignas(16) void *real;
    const ApiFunction *function;
    const Operation *operation;
    /* All that a routine call needs, in the one cache line: */
    uint8_t layer;
    uint8_t stack_words;
    uint8_t handle_word; /* of its one stream or event */
    bool leaves_tables_alone;
    bool per_thread;
    bool may_start_backward;
    bool fits_registers;   /* the integer ones, with the spare words */
    bool asks_for_context; /* as a runtime does in nearly every call */
} Binding;

Binding binding_of(void *real, const ApiFunction *function);

/* The thunk for `real`, which is the function `name` of the runtime with this major version.
 * `real` itself when the name is unknown, or when it is a thunk already. */
void *binding_wrap(void *real, const char *name, int major);

bool binding_is_thunk(const void *address);

/* The major version in a runtime's soname, or API_NEWEST. */
int runtime_major(const char *soname);

/* Whether this is the name of the driver or of a shared runtime. */
bool is_cuda_library(const char *soname);

#endif
