#include "shim/state/signatures.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/state/code.h"
#include "shim/state/kept_images.h"
#include "shim/state/per_thread.h"

enum {
    CACHE_BITS = 8
};

typedef struct {
    uint64_t handle, epoch;
    const Signature *signature;
} Known;

static const PerThread CACHE = {.size = sizeof(Known) << CACHE_BITS};
static _Thread_local void *own_cache;
static KernelNotes no_notes;
static const Signature UNKNOWN = {.name = "", .notes = &no_notes};
static Map by_hash = MAP_OF(Signature *);

/* `count` is -1 when the layout is not known. */
static Signature *make_signature(const char *name, const Parameter *parameters, int count) {
    size_t known = count > 0 ? (size_t)count : 0;
    KernelNotes *notes = heap_allocate(sizeof *notes + (known + 1) * sizeof *notes->doubts);
    Signature *signature =
        notes ? heap_allocate(sizeof *signature + known * sizeof *parameters) : NULL;
    if (!signature)
        return NULL;
    *signature =
        (Signature){.name = name, .has_layout = count >= 0, .count = known, .notes = notes};
    for (size_t i = 0; i < known; i++) {
        size_t end = (size_t)parameters[i].offset + parameters[i].size;
        signature->parameters[i] = parameters[i];
        signature->size = end > signature->size ? end : signature->size;
    }
    return signature;
}

static const Signature *keep(const char *name, const Parameter *parameters, int count) {
    size_t size = count > 0 ? (size_t)count * sizeof *parameters : 0;
    uint64_t key = hash_mix(hash_mix(hash_bytes(parameters, size), count), (uint64_t)name) | 1;
    lock_take(LOCK_CODE);
    Signature **slot = map_put(&by_hash, key);
    if (slot && !*slot)
        *slot = make_signature(name, parameters, count);
    const Signature *kept = slot && *slot ? *slot : &UNKNOWN;
    lock_drop(LOCK_CODE);
    return kept;
}

/* The driver refuses the index after the last. Returns -1 when it cannot tell. */
static int ask_for_layout(uint64_t handle, bool is_function, Parameter *parameters) {
    const char *query = is_function ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo";
    for (int count = 0; count < PARAMETER_LIMIT; count++) {
        uint64_t offset = 0;
        uint64_t size = 0;
        uint32_t status =
            driver_call(query, (const uint64_t[DRIVER_WORDS]){handle, count, (uint64_t)&offset,
                                                              (uint64_t)&size});
        if (status != STATUS_SUCCESS)
            return status == STATUS_INVALID_VALUE ? count : -1;
        if ((offset | size) > UINT16_MAX)
            return -1;
        parameters[count] = (Parameter){(uint16_t)offset, (uint16_t)size};
    }
    return PARAMETER_LIMIT;
}

/* For a handle that came from an enumeration, or through a private entry point. */
static void ask_for_name(uint64_t handle, Kernel *kernel) {
    const char *name = NULL;
    kernel->is_function = DRIVER_CALL(cuFuncGetName, (uint64_t)&name, handle) == STATUS_SUCCESS;
    if (kernel->is_function ||
        DRIVER_CALL(cuKernelGetName, (uint64_t)&name, handle) == STATUS_SUCCESS)
        kernel->symbol = name_keep(name, KERNEL_NAME_LIMIT);
}

/* A graph gives its kernels back as functions, whose names an old driver cannot tell. */
static void name_function_of(uint64_t handle, Kernel kernel) {
    uint64_t function = 0;
    if (kernel.is_function ||
        DRIVER_CALL(cuKernelGetFunction, (uint64_t)&function, handle) != STATUS_SUCCESS)
        return;
    kernel.is_function = true;
    kernels_add(function, kernel);
}

static OUT_OF_LINE const Signature *learn(uint64_t handle, Kernel *kernel) {
    Parameter parameters[PARAMETER_LIMIT];
    if (!kernel->symbol)
        ask_for_name(handle, kernel);
    if (!kernel->symbol)
        return &UNKNOWN;
    int count = ask_for_layout(handle, kernel->is_function, parameters);
    if (count < 0) {
        count = layout_in_code(kernel->code, kernel->symbol, parameters);
        name_function_of(handle, *kernel);
    }
    return keep(kernel->symbol, parameters, count);
}

static OUT_OF_LINE const Signature *look_up(uint64_t handle) {
    Kernel kernel = {0};
    if (!kernel_find(handle, &kernel) || !kernel.signature) {
        kernel.signature = learn(handle, &kernel);
        kernels_add(handle, kernel);
    }
    return kernel.signature;
}

HOT const Signature *signature_of(uint64_t handle) {
    Known *cache = per_thread(&CACHE, &own_cache);
    if (!handle || !cache)
        return &UNKNOWN;
    Known *known = &cache[hash_index(handle, CACHE_BITS)];
    uint64_t epoch = kernels_epoch();
    if (known->handle != handle || known->epoch != epoch)
        *known = (Known){handle, epoch, look_up(handle)};
    return known->signature;
}
