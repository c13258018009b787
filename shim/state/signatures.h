/* Each kernel's name and the places of its parameters. A Signature lasts for ever, and is shared by
 * all kernels that agree in both. */
#ifndef CUDACHECK_SHIM_STATE_SIGNATURES_H
#define CUDACHECK_SHIM_STATE_SIGNATURES_H

#include "shim/state/layouts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* The most that CUDA allows, but for kernels with large parameters. */
    ARGUMENT_LIMIT = 4096
};

/* Of the odd values in one parameter that proved harmless. */
typedef struct {
    _Atomic uint64_t count, harmless_value;
} Doubts;

typedef enum {
    CALLER_UNKNOWN,
    CALLER_PROGRAM,
    CALLER_LIBRARY /* or a framework */
} Caller;

/* What the checks learn about a kernel. */
typedef struct {
    const struct KernelTypes *_Atomic types; /* NULL until the helper is asked */
    _Atomic Caller caller;                   /* whose code first launched it */
    _Atomic uint64_t launched_in;            /* kernels_epoch() at its last launch */
    Doubts doubts[][2]; /* by parameter, at least one; for unknown addresses, and ended blocks */
} KernelNotes;

typedef struct Signature {
    const char *name; /* mangled; empty when it is not known */
    bool has_layout;
    size_t count;
    size_t size; /* to the end of the last parameter */
    KernelNotes *notes;
    Parameter parameters[];
} Signature;

enum {
    NO_PARAMETER = PARAMETER_LIMIT
};

/* Eight aligned bytes of a kernel's arguments, where a pointer could be. */
typedef struct {
    uint64_t value;
    size_t index;            /* of its parameter; NO_PARAMETER when the layout is not known */
    size_t offset;           /* within that */
    bool is_whole;           /* it is all of its parameter */
    size_t start, next, end; /* in the arguments: of its parameter's words, and the next of them */
} ArgumentWord;

/* Moves to the next parameter that has room for a pointer, and is aligned like one. */
static inline bool signature_next_parameter(const Signature *signature, ArgumentWord *word) {
    if (!signature->has_layout) {
        *word = (ArgumentWord){.index = NO_PARAMETER, .end = SIZE_MAX};
        return true;
    }
    for (word->index += word->end != 0; word->index < signature->count; word->index++) {
        Parameter parameter = signature->parameters[word->index];
        if (parameter.offset % sizeof(uint64_t) || parameter.size < sizeof(uint64_t))
            continue;
        word->start = word->next = parameter.offset;
        word->end = word->start + parameter.size - parameter.size % sizeof(uint64_t);
        word->is_whole = parameter.size == sizeof(uint64_t);
        return true;
    }
    return false;
}

/* Of a CUfunction or CUkernel. Asks the driver the first time. Never NULL. */
const Signature *signature_of(uint64_t handle);

#endif
