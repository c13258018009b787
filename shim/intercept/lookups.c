#include "shim/intercept/lookups.h"

#include "shim/api/driver.h"
#include "shim/base/linker.h"
#include "shim/base/lock.h"
#include "shim/emit/emit.h"
#include "shim/emit/run.h"
#include "shim/intercept/attach.h"
#include "shim/intercept/bindings.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* A function of the same name in another library is not CUDA's. */
static void *wrap_if_cuda(void *found, const char *name) {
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

/* Sanitizers call this before libc's string functions work, but only with the special handles. */
void *route_dlsym(void **arguments) {
    static void *_Atomic next_cache;
    void *handle = arguments[0];
    const char *name = arguments[1];
    Dlsym *next = (Dlsym *)linker_next(&next_cache, "dlsym");
    bool is_library = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
    bool may_be_cuda = handle != RTLD_NEXT && api_may_have(name);
    if (!(is_library || may_be_cuda) || lock_held_here() || !run_start())
        return (void *)next;

    int saved_errno = errno;
    if (is_library)
        attach_if_missed((uint64_t)((const struct link_map *)handle)->l_ld);
    /* The caller's own scope may have what ours lacks, and a failure must be the caller's. */
    void *found = may_be_cuda && api_function(name, API_NEWEST) ? next(handle, name) : NULL;
    void *wrapped = found ? wrap_if_cuda(found, name) : NULL;
    errno = saved_errno;
    if (wrapped == found)
        return (void *)next;
    arguments[0] = wrapped;
    return NULL;
}

/* A runtime asks for the driver's private tables, which other code has no use for. */
static void note_stripped_runtime(const Call *call) {
    const Module *caller = module_containing(call->return_address);
    if (caller && caller->stripped && caller->origin == ORIGIN_PROGRAM)
        run_note_stripped_runtime(caller->path);
}

/* One name stands for several versions of a function, which only the address tells apart. */
void lookups_wrap_result(const Call *call) {
    static atomic_bool said_unknown;
    void **result = (void **)call_get(call, ROLE_OUT);
    Dl_info info;
    if (!result || !*result || binding_is_thunk(*result))
        return;
    const char *name = (const char *)call_get(call, ROLE_NAME);
    if (strcmp(name, "cuGetExportTable") == 0)
        note_stripped_runtime(call);
    if (dladdr(*result, &info) && info.dli_sname && info.dli_saddr == *result)
        *result = binding_wrap(*result, info.dli_sname, API_NEWEST);
    if (!binding_is_thunk(*result) && strcmp(name, "cuMemAlloc") == 0 &&
        !atomic_exchange(&said_unknown, true))
        emit_notice("the driver's functions are hidden by another tool; pointers are not checked");
}
