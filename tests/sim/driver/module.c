#include "tests/sim/driver/module.h"

#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"
#include "tests/sim/driver/jit.h"
#include "tests/sim/driver/ptx_text.h"
#include "tests/sim/driver/switches.h"
#include "tests/sim/driver/work.h"

#include <stdlib.h>
#include <string.h>

struct variable {
    struct variable *next;
    CUdeviceptr address;
    char name[];
};

static CUresult check_code(const struct image *image) {
    if (!image->runs_on_device)
        return fail(CUDA_ERROR_NO_BINARY_FOR_GPU, "The image has no code for sm_%d",
                    DEVICE_ARCHITECTURE);
    if (image->is_refused)
        return fail(CUDA_ERROR_INVALID_PTX, "The PTX does not compile");
    return CUDA_SUCCESS;
}

// A module belongs to a context, and must suit the device at once. A library does neither.
static CUresult load(struct module **module, const void *data, struct context *context) {
    REQUIRE(module && data, "The result pointer and the image cannot be NULL");
    if (blocks_free_memory() < (size_t)switch_number("SIM_LOAD_MIB", 0, 0, 1024) << 20)
        return fail(CUDA_ERROR_OUT_OF_MEMORY, "There is no room for the code");
    struct image image;
    TRY(image_open(&image, data));
    if (context && (!image.runs_on_device || image.is_refused)) {
        image_close(&image);
        return check_code(&image);
    }
    *module = handle_create(HANDLE_MODULE, sizeof **module, context);
    (*module)->image = image;
    return CUDA_SUCCESS;
}

static CUresult load_file(struct module **module, const char *path, struct context *context) {
    char *data = path ? read_whole_file(path, &(size_t){0}) : NULL;
    if (!data)
        return fail(CUDA_ERROR_FILE_NOT_FOUND, "The file cannot be read");
    CUresult status = load(module, data, context);
    free(data);
    return status;
}

// A variable has no block before its first use, or after a reset.
static struct block *block_of(const struct variable *variable) {
    struct block *block = block_starting_at(variable->address);
    return block && block->source == variable ? block : NULL;
}

static CUresult unload(struct module *module) {
    TRY(streams_check_unsafe_call());
    if (handle_exists(HANDLE_MODULE, module) && module->may_be_in_use)
        work_wait((struct selection){.context = context_current()});
    TRY(handle_check(HANDLE_MODULE, module));
    for (struct variable *variable; (variable = module->variables);) {
        if (block_of(variable))
            block_remove(block_of(variable));
        module->variables = variable->next;
        free(variable);
    }
    image_close(&module->image);
    handles_destroy_owned_by(module);
    handle_destroy(HANDLE_MODULE, module);
    return CUDA_SUCCESS;
}

static struct kernel *create_kernel(struct module *module, const char *name,
                                    struct kernel_limits limits) {
    struct kernel *kernel = handle_create(HANDLE_KERNEL, sizeof *kernel + strlen(name) + 1, module);
    memcpy(kernel->name, name, strlen(name) + 1);
    kernel->module = module;
    kernel->function = handle_create(HANDLE_FUNCTION, sizeof *kernel->function, module);
    kernel->function->kernel = kernel;
    kernel->limits = limits;
    kernel->max_dynamic_shared_memory = DEVICE_SHARED_MEMORY - limits.static_shared_memory;
    kernel->role = role_of(name);
    parameters_read(&kernel->parameters, &module->image, name);
    if (!kernel->parameters.known && kernel->role > ROLE_FAULT)
        kernel->parameters = (struct parameters){false, 2, 16, {{0, 8}, {8, 8}}};
    return kernel;
}

static CUresult get_kernel(struct kernel **kernel, struct module *module, const char *name) {
    REQUIRE(kernel && name, "The result pointer and the name cannot be NULL");
    TRY(handle_check(HANDLE_MODULE, module));
    TRY(check_code(&module->image));
    struct kernel *found = handle_next(HANDLE_KERNEL, NULL);
    while (found && (found->module != module || strcmp(found->name, name) != 0))
        found = handle_next(HANDLE_KERNEL, found);
    if (!found) {
        struct kernel_limits limits;
        if (!image_find_kernel(&module->image, name, &limits))
            return fail(CUDA_ERROR_NOT_FOUND, "The image has no kernel named %s", name);
        found = create_kernel(module, name, limits);
    }
    *kernel = found;
    return CUDA_SUCCESS;
}

static struct variable *variable_named(struct module *module, const char *name) {
    struct variable **link = &module->variables;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = allocate_or_abort(sizeof **link + strlen(name) + 1);
        memcpy((*link)->name, name, strlen(name) + 1);
    }
    return *link;
}

static CUresult get_variable(CUdeviceptr *address, size_t *size, struct module *module,
                             const char *name, enum block_kind kind) {
    REQUIRE(name, "name cannot be NULL");
    TRY(handle_check(HANDLE_MODULE, module));
    TRY(check_code(&module->image));
    if (!module->image.cubin && !module->image.ptx)
        return fail(CUDA_ERROR_NOT_SUPPORTED, "The simulator needs a cubin that is not compressed");
    struct variable_layout layout;
    if (!image_find_variable(&module->image, name, &layout))
        return fail(CUDA_ERROR_NOT_FOUND, "The image has no variable named %s", name);
    struct variable *variable = variable_named(module, name);
    if (!block_of(variable)) {
        TRY(block_allocate(kind, layout.size, &variable->address));
        struct block *block = block_starting_at(variable->address);
        block->source = variable;
        memset(block->bytes, 0, layout.size);
        if (layout.initial_bytes)
            memcpy(block->bytes, layout.initial_bytes, layout.size);
        else if (module->image.ptx)
            ptx_read_variable(module->image.ptx, name, (char *)block->bytes);
    }
    if (address)
        *address = variable->address;
    if (size)
        *size = layout.size;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER(NEEDS_CONTEXT);
    return load((struct module **)module, image, context_current());
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    ENTER(NEEDS_CONTEXT);
    jit_take_options(count, options, values);
    return load((struct module **)module, image, context_current());
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    ENTER(NEEDS_CONTEXT);
    return load((struct module **)module, image, context_current());
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    ENTER(NEEDS_CONTEXT);
    return load_file((struct module **)module, path, context_current());
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(NEEDS_CONTEXT);
    return unload((struct module *)module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(function, "hfunc cannot be NULL");
    struct kernel *kernel;
    TRY(get_kernel(&kernel, (struct module *)module, name));
    *function = kernel->function;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                              const char *name) {
    ENTER(NEEDS_CONTEXT);
    return get_variable(address, size, (struct module *)module, name, BLOCK_SYMBOL);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count) {
    ENTER(NEEDS_INIT);
    jit_take_options(jit_count, jit_options, jit_values);
    return load((struct module **)library, image, NULL);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_values, unsigned jit_count, CUlibraryOption *options,
                               void **values, unsigned count) {
    ENTER(NEEDS_INIT);
    jit_take_options(jit_count, jit_options, jit_values);
    return load_file((struct module **)library, path, NULL);
}

CUresult cuLibraryUnload(CUlibrary library) {
    ENTER(NEEDS_INIT);
    return unload((struct module *)library);
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    ENTER(NEEDS_CONTEXT);
    REQUIRE(module, "pMod cannot be NULL");
    TRY(handle_check(HANDLE_MODULE, library));
    *module = (CUmodule)library;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    ENTER(NEEDS_INIT);
    return get_kernel((struct kernel **)kernel, (struct module *)library, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library,
                            const char *name) {
    ENTER(NEEDS_CONTEXT);
    return get_variable(address, size, (struct module *)library, name, BLOCK_SYMBOL);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library,
                             const char *name) {
    ENTER(NEEDS_CONTEXT);
    return get_variable(address, size, (struct module *)library, name, BLOCK_MANAGED);
}
