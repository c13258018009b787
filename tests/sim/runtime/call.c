#include "tests/sim/runtime/call.h"

#include "tests/sim/errors.h"
#include "tests/sim/export_table.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum {
    MAX_DEVICES = 8
};

static struct driver forms[2]; // with the legacy and with the per-thread default stream
static const struct export_table *exports;
static int load_status = cudaErrorInsufficientDriver;
static _Atomic(CUcontext) primaries[MAX_DEVICES];
static _Thread_local cudaError_t last_error;

// Unlike the real runtime, this one makes do with a driver of an older major version.
static bool fetch_functions(struct driver *cu, cuuint64_t flags) {
    int newest = 0;
    if (cu->get_proc_address("cuDriverGetVersion", (void **)&cu->cuDriverGetVersion, 2020, flags,
                             NULL) ||
        cu->cuDriverGetVersion(&newest))
        return false;
#define ROW(name) {#name, (void **)&cu->name, CUDA_VERSION},
    const struct {
        const char *name;
        void **function;
        int version;
    } rows[] = {{"cuGetProcAddress", (void **)&cu->get_proc_address, 12000},
                {"cuCtxSynchronize", (void **)&cu->synchronize_context, 13000},
                {"cuStreamGetCaptureInfo", (void **)&cu->get_capture_info, 11030},
                {"cuCtxGetDevice", (void **)&cu->get_context_device, 2000},
                {"cuDeviceGetUuid", (void **)&cu->get_uuid, 11040},
                {"cuDevicePrimaryCtxReset", (void **)&cu->reset_primary_context, 7000},
                {"cuDevicePrimaryCtxRelease", (void **)&cu->release_primary_context, 7000},
                DRIVER_FUNCTIONS(ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        int version = rows[i].version < newest ? rows[i].version : newest;
        if (cu->get_proc_address(rows[i].name, rows[i].function, version, flags, NULL) ||
            !*rows[i].function)
            return false;
    }
    return true;
}

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *get_proc_address = library ? dlsym(library, "cuGetProcAddress_v2") : NULL;
    if (!get_proc_address)
        return;
    forms[0].get_proc_address = forms[1].get_proc_address = get_proc_address;
    CUuuid id;
    memcpy(id.bytes, EXPORT_TABLE_ID, sizeof id.bytes);
    if (fetch_functions(&forms[0], CU_GET_PROC_ADDRESS_LEGACY_STREAM) &&
        fetch_functions(&forms[1], CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) &&
        forms->cuGetExportTable((const void **)&exports, &id) == CUDA_SUCCESS)
        load_status = (int)forms->cuInit(0);
}

int primary_context(int device, CUcontext *context) {
    unsigned flags;
    int active;
    TRY(forms->cuDevicePrimaryCtxGetState(device, &flags, &active));
    if (!active || !primaries[device]) {
        if (forms->cuDevicePrimaryCtxRetain(context, device) != CUDA_SUCCESS)
            return cudaErrorDevicesUnavailable;
        primaries[device] = *context;
    }
    *context = primaries[device];
    return cudaSuccess;
}

int current_device(void) {
    CUcontext current = NULL;
    int device = 0;
    if (forms->cuCtxGetCurrent(&current) == CUDA_SUCCESS && current && current != primaries[0])
        forms->get_context_device(&device);
    return device;
}

// A context that the program made current stays current. A primary one is revived after a reset.
static int enter_context(const struct driver *cu) {
    CUcontext current;
    TRY(cu->cuCtxGetCurrent(&current));
    int device = current && current != primaries[0] ? current_device() : 0;
    if (current && primaries[device] && current != primaries[device])
        return cudaSuccess;
    CUcontext primary;
    TRY(primary_context(device, &primary));
    return current ? cudaSuccess : (int)cu->cuCtxSetCurrent(primary);
}

int call_begin(enum needs needs) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    if (needs == NEEDS_NOTHING)
        return cudaSuccess;
    TRY(load_status);
    return needs == NEEDS_CONTEXT ? enter_context(forms) : cudaSuccess;
}

cudaError_t call_end(int status) {
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = status;
    return status;
}

const struct driver *driver_functions(bool per_thread) {
    return &forms[per_thread];
}

bool driver_is_loaded(void) {
    return exports != NULL;
}

void call_explain(const char *reason) {
    if (exports)
        exports->log_error(reason);
}

// At exit the driver has already shut down, and refuses this.
__attribute__((destructor)) static void release_primary_context(void) {
    for (int device = 0; device < MAX_DEVICES; device++) {
        if (primaries[device])
            forms->release_primary_context(device);
    }
}

static cudaError_t read_last_error(bool clear) {
    cudaError_t error = last_error;
    if (clear)
        last_error = cudaSuccess;
    return error;
}

// The local variables give these two the usual prologue.
ENTRY_POINT cudaError_t cudaGetLastError(void) {
    cudaError_t error = read_last_error(true);
    return error;
}

ENTRY_POINT cudaError_t cudaPeekAtLastError(void) {
    cudaError_t error = read_last_error(false);
    return error;
}

ENTRY_POINT const char *cudaGetErrorName(cudaError_t status) {
    const struct error *error = error_find((int)status);
    return error ? error->runtime_name : "unrecognized error code";
}

ENTRY_POINT const char *cudaGetErrorString(cudaError_t status) {
    const struct error *error = error_find((int)status);
    return error ? error->text : "unrecognized error code";
}
