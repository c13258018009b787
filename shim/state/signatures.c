#include "shim/state/signatures.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/base/heap.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"
#include "shim/base/names.h"
#include "shim/state/code.h"

#include <string.h>

static const Signature UNKNOWN = {.name = ""};
static Map by_hash = MAP_OF(Signature *);

static const Signature *keep(const char *name, const Parameter *parameters, int count) {
    size_t size = count > 0 ? (size_t)count * sizeof *parameters : 0;
    uint64_t key = hash_mix(hash_mix(hash_bytes(parameters, size), count), (uint64_t)name) | 1;
    lock_take(LOCK_CODE);
    Signature **slot = map_put(&by_hash, key);
    Signature *kept = slot ? *slot : NULL;
    if (slot && !kept && (kept = *slot = heap_allocate(sizeof *kept + size))) {
        *kept = (Signature){.name = name, .has_layout = count >= 0};
        for (; (int)kept->count < count; kept->count++) {
            Parameter parameter = kept->parameters[kept->count] = parameters[kept->count];
            if (kept->size < (size_t)parameter.offset + parameter.size)
                kept->size = (size_t)parameter.offset + parameter.size;
        }
    }
    lock_drop(LOCK_CODE);
    return kept ? kept : &UNKNOWN;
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

static __attribute__((noinline)) const Signature *learn(uint64_t handle, Kernel *kernel) {
    Parameter parameters[PARAMETER_LIMIT];
    if (!kernel->symbol)
        ask_for_name(handle, kernel);
    if (!kernel->symbol)
        return &UNKNOWN;
    int count = ask_for_layout(handle, kernel->is_function, parameters);
    return keep(kernel->symbol, parameters, count);
}

const Signature *signature_of(uint64_t handle) {
    Kernel kernel = {0};
    if (!handle)
        return &UNKNOWN;
    if (!kernel_find(handle, &kernel) || !kernel.signature) {
        kernel.signature = learn(handle, &kernel);
        kernels_add(handle, kernel);
    }
    return kernel.signature;
}
