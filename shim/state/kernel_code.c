#include "shim/state/kernel_code.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/state/code.h"
#include "shim/state/signatures.h"

static bool is_function_of(uint64_t function, uint64_t kernel) {
    uint64_t own = 0;
    return DRIVER_CALL(cuKernelGetFunction, (uint64_t)&own, kernel) == STATUS_SUCCESS &&
           own == function;
}

/* A graph gives its kernels back as functions, and no call leads from their module to its library.
 * With a single kernel of the name, the function may be that of another context. */
static uint64_t code_of_namesake(uint64_t function, const char *symbol) {
    uint64_t handles[NAMESAKE_LIMIT];
    size_t count = kernels_named(symbol, false, handles, NAMESAKE_LIMIT);
    Kernel kernel = {0};
    for (size_t i = 0; i < count && !kernel.code; i++)
        if (count == 1 || is_function_of(function, handles[i]))
            kernel_find(handles[i], &kernel);
    return kernel.code;
}

static uint64_t seek(uint64_t handle, const Kernel *kernel) {
    uint64_t code = 0;
    if (!kernel->is_function)
        return DRIVER_CALL(cuKernelGetLibrary, (uint64_t)&code, handle) == STATUS_SUCCESS ? code
                                                                                          : 0;
    if (DRIVER_CALL(cuFuncGetModule, (uint64_t)&code, handle) != STATUS_SUCCESS)
        code = 0;
    code = code_owner(code);
    uint64_t library = code_image(code) ? 0 : code_of_namesake(handle, kernel->symbol);
    return library ? library : code;
}

uint64_t kernel_code(uint64_t handle) {
    Kernel kernel = {0};
    if (kernel_find(handle, &kernel) && (kernel.code || kernel.was_sought))
        return kernel.code;
    signature_of(handle);
    if (!kernel_find(handle, &kernel) || !kernel.symbol)
        return 0;
    kernel.code = seek(handle, &kernel);
    kernel.was_sought = true;
    kernels_add(handle, kernel);
    return kernel.code;
}
