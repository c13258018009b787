#include "tests/sim/runtime/registry.h"

#include <pthread.h>
#include <stdlib.h>

struct fatbin {
    void *wrapper;
    CUlibrary library;
};

enum item_kind {
    ITEM_KERNEL,
    ITEM_VARIABLE,
    ITEM_MANAGED_VARIABLE
};

struct item {
    struct item *next;
    struct fatbin *fatbin;
    enum item_kind kind;
    const void *host; // the stub, the variable's twin, or the pointer to a managed variable
    const char *name;
    size_t size;
    CUkernel kernel;
    int load_status;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct item *items;

static void add(void **handle, enum item_kind kind, const void *host, const char *name,
                size_t size) {
    struct item *item = malloc(sizeof *item);
    if (!item)
        abort();
    pthread_mutex_lock(&lock);
    *item = (struct item){items, (struct fatbin *)handle, kind, host, name, size, NULL, 0};
    items = item;
    pthread_mutex_unlock(&lock);
}

static struct item *find(enum item_kind kind, const void *host) {
    for (struct item *item = items; host && item; item = item->next) {
        if (item->kind == kind && (item->host == host || item->kernel == host))
            return item;
    }
    return NULL;
}

static int load(const struct driver *cu, struct fatbin *fatbin) {
    if (fatbin->library)
        return cudaSuccess;
    return (int)cu->cuLibraryLoadData(&fatbin->library, fatbin->wrapper, NULL, NULL, 0, NULL, NULL,
                                      0);
}

static int load_kernel(const struct driver *cu, struct item *item, CUkernel *kernel) {
    if (!item)
        return refuse(cudaErrorInvalidResourceHandle, "The function is not a kernel");
    TRY(load(cu, item->fatbin));
    if (!item->kernel && !item->load_status)
        item->load_status =
            (int)cu->cuLibraryGetKernel(&item->kernel, item->fatbin->library, item->name);
    *kernel = item->kernel;
    return item->load_status;
}

static int load_variable(const struct driver *cu, const struct item *item, void **pointer,
                         size_t *size) {
    if (!item)
        return refuse(cudaErrorInvalidSymbol, "The address is not that of a device variable");
    TRY(load(cu, item->fatbin));
    *size = item->size;
    return (int)cu->cuLibraryGetGlobal((CUdeviceptr *)pointer, NULL, item->fatbin->library,
                                       item->name);
}

static int load_managed_variables(const struct driver *cu, struct fatbin *fatbin) {
    TRY(call_begin(NEEDS_CONTEXT));
    TRY(load(cu, fatbin));
    for (const struct item *item = items; item; item = item->next) {
        if (item->fatbin == fatbin && item->kind == ITEM_MANAGED_VARIABLE)
            TRY(cu->cuLibraryGetManaged((CUdeviceptr *)item->host, NULL, fatbin->library,
                                        item->name));
    }
    return cudaSuccess;
}

int registry_find_kernel(const void *function, CUkernel *kernel) {
    pthread_mutex_lock(&lock);
    int status = load_kernel(driver_functions(false), find(ITEM_KERNEL, function), kernel);
    pthread_mutex_unlock(&lock);
    return status;
}

const void *registry_find_stub(CUfunction function) {
    const void *stub = NULL;
    pthread_mutex_lock(&lock);
    for (const struct item *item = items; item && !stub; item = item->next) {
        CUfunction its = NULL;
        if (item->kernel)
            driver_functions(false)->cuKernelGetFunction(&its, item->kernel);
        stub = its == function ? item->host : NULL;
    }
    pthread_mutex_unlock(&lock);
    return stub;
}

int registry_find_variable(const void *symbol, void **pointer, size_t *size) {
    pthread_mutex_lock(&lock);
    int status = load_variable(driver_functions(false), find(ITEM_VARIABLE, symbol), pointer, size);
    pthread_mutex_unlock(&lock);
    return status;
}

ENTRY_POINT void **__cudaRegisterFatBinary(void *wrapper) {
    struct fatbin *fatbin = calloc(1, sizeof *fatbin);
    if (!fatbin)
        abort();
    fatbin->wrapper = wrapper;
    return (void **)fatbin;
}

ENTRY_POINT void __cudaRegisterFatBinaryEnd(void **handle) {
}

ENTRY_POINT void __cudaUnregisterFatBinary(void **handle) {
    struct fatbin *fatbin = (struct fatbin *)handle;
    pthread_mutex_lock(&lock);
    for (struct item **link = &items; *link;) {
        struct item *item = *link;
        if (item->fatbin == fatbin) {
            *link = item->next;
            free(item);
        } else {
            link = &item->next;
        }
    }
    pthread_mutex_unlock(&lock);
    if (fatbin->library)
        driver_functions(false)->cuLibraryUnload(fatbin->library);
    free(fatbin);
}

ENTRY_POINT char __cudaInitModule(void **handle) {
    pthread_mutex_lock(&lock);
    int status = load_managed_variables(driver_functions(false), (struct fatbin *)handle);
    pthread_mutex_unlock(&lock);
    return (char)(status == cudaSuccess);
}

ENTRY_POINT void __cudaRegisterFunction(void **handle, const char *stub, char *unused,
                                        const char *name) {
    add(handle, ITEM_KERNEL, stub, name, 0);
}

ENTRY_POINT void __cudaRegisterVar(void **handle, char *symbol, char *unused, const char *name,
                                   int external, size_t size) {
    add(handle, ITEM_VARIABLE, symbol, name, size);
}

ENTRY_POINT void __cudaRegisterManagedVar(void **handle, void **pointer, char *unused,
                                          const char *name, int external, size_t size) {
    add(handle, ITEM_MANAGED_VARIABLE, pointer, name, size);
}

static int get_symbol(const void *symbol, void **pointer, size_t *size) {
    REQUIRE(pointer && size, "The result pointer cannot be NULL");
    return registry_find_variable(symbol, pointer, size);
}

// clang-format off
DEFINE(cudaGetSymbolAddress, NEEDS_CONTEXT, (void **pointer, const void *symbol),
       get_symbol(symbol, pointer, &(size_t){0}))
DEFINE(cudaGetSymbolSize, NEEDS_CONTEXT, (size_t *size, const void *symbol),
       get_symbol(symbol, &(void *){NULL}, size))
// clang-format on
