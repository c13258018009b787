#include "shim/intercept/bindings.h"

#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/device/unwritten/unwritten.h"
#include "shim/emit/emit.h"
#include "shim/intercept/x86_64.h"
#include "shim/state/python/backward.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(Binding) == BINDING_SIZE, "the thunks index the pool by this size");

/* Read by the thunks. */
extern Binding binding_pool[THUNK_COUNT];
Binding binding_pool[THUNK_COUNT];

static size_t used;
static Map by_address = MAP_OF(Binding *);
static atomic_bool said_full;

static bool fits_registers(const ApiFunction *function) {
    size_t count = 0;
    for (const ApiMember *parameter = function->parameters; parameter->name; parameter++, count++)
        if (parameter->kind == API_FLOAT || parameter->kind == API_STRUCT)
            return false;
    return count + SPARE_WORDS <= INTEGER_REGISTERS;
}

static bool asks_for_context(const ApiFunction *function) {
    static const char *const NAMES[] = {"cuCtxGetCurrent", "cuCtxGetDevice", "cuCtxGetDevice_v2",
                                        "cuCtxGetId", "cuCtxGetApiVersion"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strcmp(function->name, NAMES[i]) == 0)
            return true;
    return false;
}

Binding binding_of(void *real, const ApiFunction *function) {
    Binding binding = {.real = real, .function = function, .operation = operation_of(function)};
    OperationKind kind = binding.operation->kind;
    binding.leaves_tables_alone = (kind == OP_OTHER && !unwritten_follows(function)) ||
                                  kind == OP_LAST_ERROR ||
                                  (kind == OP_LAUNCH && function->layer == LAYER_RUNTIME);
    binding.per_thread = strstr(function->name, "_pt");
    binding.may_start_backward = strcmp(function->name, BACKWARD_TELLTALE) == 0;
    binding.fits_registers = fits_registers(function);
    binding.asks_for_context = asks_for_context(function);
    binding.layer = function->layer;
    binding.stack_words = function->stack_words;
    bool has_config = kind == OP_LAUNCH && binding.operation->roles[0] == ROLE_PARAMS;
    binding.handle_word = has_config ? OTHER_HANDLES : NO_HANDLE;
    for (const ApiMember *parameter = function->parameters; parameter->name; parameter++)
        if (parameter->kind == API_STREAM || parameter->kind == API_EVENT)
            binding.handle_word =
                binding.handle_word == NO_HANDLE ? (uint8_t)parameter->place : OTHER_HANDLES;
    return binding;
}

bool binding_is_thunk(const void *address) {
    return (uint64_t)address - (uint64_t)thunks < sizeof thunks;
}

/* One address may have several names, and a closed library's may go to another function. */
static const Binding *find_or_add(void *real, const ApiFunction *function) {
    Binding **slot = map_put(&by_address, hash_mix((uint64_t)function, (uint64_t)real));
    if (slot && !*slot && used < THUNK_COUNT) {
        *slot = &binding_pool[used++];
        **slot = binding_of(real, function);
    }
    return slot && *slot && (*slot)->real == real ? *slot : NULL;
}

void *binding_wrap(void *real, const char *name, int major) {
    const ApiFunction *function = api_function(name, major);
    if (!function || !real || binding_is_thunk(real))
        return real;
    lock_take(LOCK_BINDINGS);
    const Binding *binding = find_or_add(real, function);
    lock_drop(LOCK_BINDINGS);
    if (binding)
        return (void *)thunks[binding - binding_pool];
    if (!atomic_exchange(&said_full, true))
        emit_notice("too many CUDA functions are loaded; those loaded from now on are not checked");
    return real;
}

int runtime_major(const char *soname) {
    const char *version = strstr(soname, ".so.");
    long major = version ? strtol(version + strlen(".so."), NULL, 10) : 0;
    return origin_of_file(soname) == ORIGIN_RUNTIME && major > 0 && major < API_NEWEST ? (int)major
                                                                                       : API_NEWEST;
}

bool is_cuda_library(const char *soname) {
    Origin origin = origin_of_file(soname);
    return origin == ORIGIN_DRIVER || origin == ORIGIN_RUNTIME;
}
