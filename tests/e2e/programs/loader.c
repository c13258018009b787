/* Reaches CUDA only through dlopen. The second argument is the library to load. */
#include <dlfcn.h>

#include "case.h"

static void *library, *device;

static void load(int flags) {
    library = dlopen(case_argument, flags);
    HOLDS(library);
}

static void *symbol(const char *name) {
    void *address = dlsym(library, name);
    HOLDS(address && !dlerror());
    return address;
}

static void overrun_in_plugin(void) {
    void *(*allocate)(size_t) = symbol("plugin_allocate");
    int (*clear)(void *, size_t) = symbol("plugin_clear");
    TRY(clear(allocate(SIZE), SIZE + 1));
}

CASE(local_plugin) {
    load(RTLD_NOW | RTLD_LOCAL);
    overrun_in_plugin();
}

CASE(lazy_global_plugin) {
    load(RTLD_LAZY | RTLD_GLOBAL);
    overrun_in_plugin();
}

CASE(deep_bound_plugin) {
    load(RTLD_NOW | RTLD_DEEPBIND);
    overrun_in_plugin();
}

CASE(plugin_loaded_again) {
    load(RTLD_NOW);
    (void)symbol("plugin_allocate");
    OK(dlclose(library));
    load(RTLD_NOW);
    overrun_in_plugin();
}

CASE(plugin_probes) {
    load(RTLD_NOW);
    int (*probe)(int) = symbol("plugin_probe");
    TRY(probe(77));
}

CASE(plugin_leaks) {
    load(RTLD_NOW);
    void *(*allocate)(size_t) = symbol("plugin_allocate");
    HOLDS(allocate(SIZE));
}

static void choose_missing_device(void) {
    int (*set_device)(int) = symbol("cudaSetDevice");
    TRY(set_device(77)); // @in-callback
}

CASE(plugin_calls_back) {
    load(RTLD_NOW);
    void (*call)(void (*)(void)) = symbol("plugin_call");
    call(choose_missing_device);
}

CASE(runtime) { // @finds memset-out-of-bounds
    load(RTLD_NOW | RTLD_LOCAL);
    int (*allocate)(void **, size_t) = symbol("cudaMalloc");
    int (*clear)(void *, int, size_t) = symbol("cudaMemset");
    OK(allocate(&device, SIZE));     // @note
    TRY(clear(device, 0, SIZE + 1)); // @bug
}

CASE(driver) { // @finds invalid-device
    int handle;
    load(RTLD_NOW | RTLD_LOCAL);
    int (*initialize)(unsigned) = symbol("cuInit");
    int (*get_device)(int *, int) = symbol("cuDeviceGet");
    OK(initialize(0));
    TRY(get_device(&handle, 77)); // @bug
}

CASE(probe_for_cuda) {
    HOLDS(!dlsym(RTLD_DEFAULT, "cudaMalloc") && dlerror() && !dlerror());
    HOLDS(!dlsym(RTLD_NEXT, "cuInit") && dlerror());
    HOLDS(dlsym(RTLD_NEXT, "puts") == (void *)puts && !dlerror());
    load(RTLD_NOW);
    HOLDS(!dlsym(library, "cuNoSuchFunction") && dlerror());
}
