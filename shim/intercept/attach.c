#include "shim/intercept/attach.h"

#include "shim/api/driver.h"
#include "shim/base/hot.h"
#include "shim/intercept/bindings.h"
#include "shim/intercept/driver_files.h"
#include "shim/intercept/dump_writer.h"
#include "shim/intercept/imports.h"
#include "shim/intercept/static_runtime.h"
#include "shim/intercept/uncached.h"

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
    attach_once(module);
}

void attach_if_missed(uint64_t address) {
    modules_refresh();
    attach_once(module_containing(address));
}

COLD void attach_all(void) {
    modules_refresh();
    Module *module;
    for (unsigned number = 1; (module = module_numbered(number)); number++)
        attach_once(module);
}
