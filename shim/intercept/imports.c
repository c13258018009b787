#include "shim/intercept/imports.h"

#include "shim/base/import_slots.h"
#include "shim/base/linker.h"
#include "shim/intercept/bindings.h"

#include <dlfcn.h>
#include <string.h>

extern const char dlsym_stand_in[], dlsym_before_tool[];

static const char *needed_with_origin(const Dynamic *dynamic, Origin origin) {
    size_t cursor = 0;
    const char *needed;
    while ((needed = dynamic_next_needed(dynamic, &cursor)) && origin_of_file(needed) != origin)
        continue;
    return needed;
}

/* False for an executable's PLT entry, which stands for a function whose address it takes. */
static bool read_definer(Dynamic *definer, const void *function, const char *name) {
    const Module *module = module_containing((uint64_t)function);
    return module && dynamic_read(definer, module) && dynamic_function(definer, name);
}

/* With `soname` NULL, any library of that origin will do, so long as there is only one. */
static void *find_in_library(const char *name, const char *soname, Origin origin) {
    void *found = NULL;
    const Module *module;
    Dynamic library;
    for (unsigned number = 1; (module = module_numbered(number)); number++) {
        if (!module->loaded || module->origin != origin || !dynamic_read(&library, module) ||
            (soname && strcmp(library.soname, soname) != 0))
            continue;
        if (found)
            return NULL;
        found = dynamic_function(&library, name);
    }
    return found;
}

/* What the loader would bind at the first call: the global scope first, then the module's own. */
static void *resolve_lazy(const char *name, const char *needed, Origin origin) {
    Dynamic definer;
    void *found = linker_dlsym()(RTLD_DEFAULT, name);
    if (!found)
        dlerror();
    bool usable = found && read_definer(&definer, found, name);
    if (usable && needed && is_cuda_library(definer.soname))
        usable = runtime_major(definer.soname) == runtime_major(needed);
    return usable ? found : find_in_library(name, needed, origin);
}

static Origin origin_of_layer(Layer layer) {
    return layer == LAYER_DRIVER ? ORIGIN_DRIVER : ORIGIN_RUNTIME;
}

static void redirect(const Dynamic *dynamic, const Import *import, Layer layer) {
    Origin origin = origin_of_layer(layer);
    const char *needed = needed_with_origin(dynamic, origin);
    void *target;
    memcpy(&target, import->slot, sizeof target);
    if (module_segment_at(dynamic->module, (uint64_t)target))
        target = resolve_lazy(import->name, needed, origin);
    Dynamic definer;
    if (!read_definer(&definer, target, import->name))
        return;
    /* Another tool's stand-in for a function that the module does take from CUDA is wrapped too. */
    const char *soname = is_cuda_library(definer.soname) ? definer.soname : needed;
    if (soname)
        import_slot_write(dynamic->module, import->slot,
                          binding_wrap(target, import->name, runtime_major(soname)));
}

void imports_redirect(const Dynamic *dynamic) {
    Import import;
    for (size_t cursor = 0; import_next(dynamic, &cursor, &import);) {
        const ApiFunction *function =
            api_may_have(import.name) ? api_function(import.name, API_NEWEST) : NULL;
        if (function)
            redirect(dynamic, &import, function->layer);
    }
}

void *imports_behind_thunk(const Dynamic *dynamic, const char *name) {
    const ApiFunction *function = api_function(name, API_NEWEST);
    if (!function || linker_dlsym()(RTLD_DEFAULT, "dlsym") != dlsym_stand_in)
        return NULL;
    Origin origin = origin_of_layer(function->layer);
    const char *needed = needed_with_origin(dynamic, origin);
    void *own = needed ? find_in_library(name, needed, origin) : NULL;
    return own && own == resolve_lazy(name, needed, origin) ? own : NULL;
}

bool imports_suggest_static_runtime(const Dynamic *dynamic) {
    bool opens = false;
    bool looks_up = false;
    Import import;
    for (size_t cursor = 0; import_next(dynamic, &cursor, &import);) {
        opens |= strcmp(import.name, "dlopen") == 0;
        looks_up |= strcmp(import.name, "dlsym") == 0;
    }
    return opens && looks_up && !needed_with_origin(dynamic, ORIGIN_RUNTIME);
}

/* Another tool's dlsym may go straight to the C library's, so ours steps in front of it. */
void imports_redirect_dlsym(const Dynamic *dynamic) {
    const void *global = linker_dlsym()(RTLD_DEFAULT, "dlsym");
    Dynamic definer;
    if (global == dlsym_stand_in || global == (void *)linker_dlsym())
        import_replace(dynamic, "dlsym", dlsym_stand_in);
    else if (read_definer(&definer, global, "dlsym"))
        import_replace(dynamic, "dlsym", dlsym_before_tool);
}
