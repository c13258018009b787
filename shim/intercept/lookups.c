#include "shim/intercept/lookups.h"

#include "shim/api/driver.h"
#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/base/unsanitized.h"
#include "shim/emit/emit.h"
#include "shim/emit/run.h"
#include "shim/intercept/attach.h"
#include "shim/intercept/bindings.h"
#include "shim/intercept/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

static atomic_bool gave_driver_thunk;

/* A function of the same name in another library is not CUDA's. */
static void *wrap_if_cuda(void *found, const char *name) {
    if (!found)
        return NULL;
    modules_refresh();
    Module *module = module_containing((uint64_t)found);
    Dynamic dynamic;
    if (!module || !dynamic_read(&dynamic, module) ||
        !(is_cuda_library(dynamic.soname) || is_cuda_library(module->path)))
        return found;
    /* A runtime closes a driver that is too old before it says so. */
    if (module->origin == ORIGIN_DRIVER)
        driver_version();
    return binding_wrap(found, name, runtime_major(dynamic.soname));
}

/* UCX asks RTLD_NEXT for each function that it hooks, and patches it or calls it from its own
 * replacement. Given the thunk, it sits in front of the checker and sees what the program asked,
 * not redzones, fences or late frees. */
static void *thunk_for_hooks(const char *name, uint64_t return_address) {
    modules_refresh();
    const Module *caller = module_containing(return_address);
    Dynamic dynamic;
    if (!caller || caller->origin != ORIGIN_HOOKS || !dynamic_read(&dynamic, caller))
        return NULL;
    attach_all();
    return wrap_if_cuda(imports_behind_thunk(&dynamic, name), name);
}

static void say_driver_is_hidden(void) {
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        emit_notice("the driver's functions are hidden by another tool; pointers are not checked");
}

/* A tool that stands in front of ours, and calls it, has been given the thunk. */
static void note_if_hidden(const struct link_map *library, const void *found) {
    const Module *module = module_containing((uint64_t)library->l_ld);
    if (binding_is_thunk(found))
        gave_driver_thunk = true;
    else if (module && module->origin == ORIGIN_DRIVER && !gave_driver_thunk)
        say_driver_is_hidden();
}

/* Its calls are not the program's, and may come from callbacks that would not bear ours. */
static bool is_compute_sanitizer(uint64_t return_address) {
    modules_refresh();
    const Module *caller = module_containing(return_address);
    return caller && strstr(caller->path, "/libsanitizer-collection.so");
}

/* Sanitizers call this before libc's string functions work, but only with the special handles. */
UNSANITIZED static void *route(Dlsym *next, void **arguments, uint64_t return_address) {
    void *handle = arguments[0];
    const char *name = arguments[1];
    bool is_library = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
    bool may_be_cuda = api_may_have(name);
    if (!(is_library || may_be_cuda) || lock_held_here() || !run_start())
        return (void *)next;

    int saved_errno = errno;
    if (is_library)
        attach_if_missed((uint64_t)((const struct link_map *)handle)->l_ld);
    void *thunk = NULL;
    if (may_be_cuda && api_function(name, API_NEWEST) && !is_compute_sanitizer(return_address))
        thunk = handle == RTLD_NEXT ? thunk_for_hooks(name, return_address)
                                    : wrap_if_cuda(next(handle, name), name);
    if (is_library && thunk && strstr(name, "cuGetProcAddress"))
        note_if_hidden(handle, thunk);
    errno = saved_errno;
    /* The caller's own scope may have what ours lacks, and a failure must be the caller's. */
    if (!binding_is_thunk(thunk))
        return (void *)next;
    arguments[0] = thunk;
    return NULL;
}

UNSANITIZED void *route_dlsym(void **arguments, uint64_t return_address) {
    static void *_Atomic next;
    return route((Dlsym *)linker_next(&next, "dlsym"), arguments, return_address);
}

void *route_dlsym_before_tool(void **arguments, uint64_t return_address) {
    static void *_Atomic tool;
    if (!tool)
        tool = linker_dlsym()(RTLD_DEFAULT, "dlsym");
    return route((Dlsym *)tool, arguments, return_address);
}

/* A runtime asks for the driver's private tables, which other code has no use for. */
static void note_stripped_runtime(const Call *call) {
    const Module *caller = module_containing(call->return_address);
    if (caller && caller->stripped && caller->origin == ORIGIN_PROGRAM)
        run_note_stripped_runtime(caller->path);
}

/* One name stands for several versions of a function, which only the address tells apart. */
void lookups_wrap_result(const Call *call) {
    void **result = (void **)call_get(call, ROLE_OUT);
    Dl_info info;
    if (!result || !*result || binding_is_thunk(*result))
        return;
    const char *name = (const char *)call_get(call, ROLE_NAME);
    if (strcmp(name, "cuGetExportTable") == 0)
        note_stripped_runtime(call);
    if (dladdr(*result, &info) && info.dli_sname && info.dli_saddr == *result)
        *result = binding_wrap(*result, info.dli_sname, API_NEWEST);
    if (!binding_is_thunk(*result) && strcmp(name, "cuMemAlloc") == 0)
        say_driver_is_hidden();
}
