#include "shim/intercept/attach.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/base/import_slots.h"
#include "shim/intercept/bindings.h"
#include "shim/intercept/driver_files.h"
#include "shim/intercept/dump_writer.h"
#include "shim/intercept/imports.h"
#include "shim/intercept/static_runtime.h"
#include "shim/intercept/uncached.h"

#include <string.h>

/* The program has announced itself, so the hook is in the scope that every module searches. */
static atomic_bool hook_is_global;

static void attach(Module *module) {
    Dynamic dynamic;
    if (!dynamic_read(&dynamic, module))
        return;
    driver_files_attach(&dynamic);
    dump_writer_attach(&dynamic);
    if (module->origin == ORIGIN_DRIVER) {
        driver_attach(&dynamic);
        return;
    }
    if (is_dump_writer(&dynamic))
        return;
    imports_redirect(&dynamic);
    uncached_attach(&dynamic);
    bool opens_libraries = imports_suggest_static_runtime(&dynamic);
    if (opens_libraries && !is_cuda_library(dynamic.soname))
        static_runtime_redirect(module);
    if (opens_libraries || module->origin != ORIGIN_PROGRAM)
        imports_redirect_dlsym(&dynamic);
}

static void attach_once(Module *module) {
    if (module && module->loaded && !atomic_exchange(&module->attached, true))
        attach(module);
}

void attach_loaded(uint64_t address) {
    modules_refresh();
    Module *module = module_containing(address);
    /* A library that was closed and opened again at one address looks as if it had stayed. */
    if (module && !module->is_main)
        module->attached = false;
    else if (module)
        hook_is_global = true;
    attach_once(module);
}

void attach_if_missed(uint64_t address) {
    modules_refresh();
    attach_once(module_containing(address));
}

static bool lacks_hook(const Module *module) {
    Dynamic dynamic;
    Import import;
    if (!dynamic_read(&dynamic, module))
        return false;
    for (size_t cursor = 0; import_next(&dynamic, &cursor, &import);)
        if (strcmp(import.name, "__gmon_start__") == 0)
            return false;
    return true;
}

COLD void attach_all(void) {
    modules_refresh();
    Module *module;
    for (unsigned number = 1; (module = module_numbered(number)); number++)
        if (!module->attached && (!hook_is_global || module_passes(module, lacks_hook)))
            attach_once(module);
}
