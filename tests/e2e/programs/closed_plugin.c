/* Has a runtime of its own, and keeps memory from a plugin that it has closed. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "case.h"

CASE(overrun) { // @finds memset-out-of-bounds
    /* The context must outlive the plugin's runtime. */
    OK(cudaFree(NULL));
    void *plugin = dlopen(case_argument, RTLD_NOW);
    HOLDS(plugin);
    void *(*allocate)(size_t) = dlsym(plugin, "plugin_allocate");
    void *block = allocate(SIZE);
    OK(dlclose(plugin));
    TRY(cudaMemset(block, 0, SIZE + 1)); // @bug
}
