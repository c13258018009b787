/* One CUDA call in progress. Driver calls made inside a runtime call have that call as their root,
 * and add to its one report. */
#ifndef CUDACHECK_SHIM_API_CALL_H
#define CUDACHECK_SHIM_API_CALL_H

#include "shim/api/cuda_abi.h"
#include "shim/api/operations.h"

#include <stddef.h>

/* Argument words below this are saved registers; the rest are on the caller's stack. */
enum {
    REGISTER_WORDS = 8
};

enum {
    REASON_SIZE = 320
};

/* A stack in the depot; 0 is none. */
typedef uint32_t StackId;

typedef struct Call Call;
struct Call {
    const Call *self; /* shows that this stack memory still holds a call */
    const ApiFunction *function;
    const Operation *operation;
    void *real;
    uint64_t *registers;
    const uint64_t *return_slot; /* the stack words follow it */
    uint64_t return_address;
    Call *root;
    uint32_t status;
    bool per_thread; /* stream 0 is the thread's own */
    bool returned;
    bool reported;    /* before it was forwarded */
    unsigned report;  /* the number of that report */
    uint64_t context; /* the current one, where a launch has asked for it; else 0 */
    StackId stack;
    uint64_t freed_serial;    /* the allocation that it was recorded as freeing */
    struct Finding *finding;  /* NULL while nothing is wrong */
    char reason[REASON_SIZE]; /* the driver's own words */
};

static inline const uint64_t *argument_word(const uint64_t *registers, const uint64_t *return_slot,
                                            size_t word) {
    return word < REGISTER_WORDS ? &registers[word] : &return_slot[1 + word - REGISTER_WORDS];
}

static inline const uint64_t *call_word(const Call *call, size_t word) {
    return argument_word(call->registers, call->return_slot, word);
}

/* The bytes of an argument, and its value with any unused high bits cleared. */
const void *call_bytes(const Call *call, const ApiMember *parameter);
uint64_t call_value(const Call *call, const ApiMember *parameter);

/* The parameter that plays `role`, or NULL. */
const ApiMember *call_parameter(const Call *call, Role role);

/* The same by its name in the header, for one that has no role. */
const ApiMember *call_parameter_named(const Call *call, const char *name);

/* Its value, or 0 when there is none. */
uint64_t call_get(const Call *call, Role role);

/* The word that a successful call wrote through that pointer, or 0 when it is null. */
uint64_t call_output(const Call *call, Role role);

/* Its first stream parameter. 0 is spelled STREAM_LEGACY or STREAM_PER_THREAD, as it is meant. */
uint64_t call_stream(const Call *call);

/* The same for a launch, which may have it in a struct. */
uint64_t launch_stream(const Call *call);

/* A reset, or the destruction or release of a context. */
bool call_ends_context(const Call *call);

/* A copy or a memset. */
bool call_moves_data(const Call *call);
bool call_is_async(const Call *call);
bool call_is_named(const Call *call, const char *name);

typedef struct {
    char text[80];
} CallName;

/* As the user wrote it: cudaMemcpy for cudaMemcpy_ptds. */
CallName function_name(const ApiFunction *function);

/* The root call, as the subject of a message. */
CallName call_name(const Call *call);

#endif
