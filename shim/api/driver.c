#include "shim/api/driver.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/dump_abi.h"
#include "shim/base/hot.h"

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuLogsRegisterCallback)                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDevicePrimaryCtxGetState)                                                                  \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxSynchronize)                                                                            \
    X(cuFuncGetAttribute)                                                                          \
    X(cuKernelGetAttribute)                                                                        \
    X(cuKernelGetFunction)                                                                         \
    X(cuPointerGetAttribute)                                                                       \
    X(cuMemGetAddressRange_v2)                                                                     \
    X(cuMemGetInfo_v2)                                                                             \
    X(cuMemFree_v2)                                                                                \
    X(cuMemFreeHost)                                                                               \
    X(cuEventRecord)                                                                               \
    X(cuStreamIsCapturing)                                                                         \
    X(cuStreamQuery)

#define AS_NUMBER(name) name,
#define AS_TEXT(name) #name,
typedef enum {
    DRIVER_FUNCTIONS(AS_NUMBER) FUNCTION_COUNT
} Function;
static const char *const NAMES[] = {DRIVER_FUNCTIONS(AS_TEXT)};

/* All of them take integers and pointers, in registers, and ignore any extra. */
typedef uint32_t Entry(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static Entry *_Atomic entries[FUNCTION_COUNT];
static Dynamic exports;
static const Module *_Atomic module;
static atomic_bool listening;
static _Thread_local const void *open_frame; /* of the call that this thread is making */

void driver_attach(const Dynamic *library) {
    for (int i = 0; i < FUNCTION_COUNT; i++)
        entries[i] = (Entry *)dynamic_function(library, NAMES[i]);
    exports = *library;
    module = library->module;
    listening = false;
}

static bool driver_is_loaded(void) {
    const Module *library = module;
    return library && library->loaded;
}

bool driver_call_is_ours(void) {
    return open_frame;
}

bool driver_call_is_below(const void *stack_address) {
    return open_frame && open_frame < stack_address;
}

static uint32_t enter(Entry *entry, const uint64_t *words) {
    if (!entry || !driver_is_loaded())
        return STATUS_NOT_SUPPORTED;
    open_frame = __builtin_frame_address(0);
    uint32_t status = entry(words[0], words[1], words[2], words[3], words[4], words[5]);
    open_frame = NULL;
    return status;
}

static uint32_t invoke(Function function, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    return enter(entries[function], (const uint64_t[DRIVER_WORDS]){a, b, c, d});
}

void *driver_function(const char *name) {
    return driver_is_loaded() ? dynamic_function(&exports, name) : NULL;
}

uint32_t driver_call(const char *name, const uint64_t *words) {
    return enter((Entry *)driver_function(name), words);
}

/* For the functions that answer through their first parameter. */
static int ask_number(Function function, uint64_t b, uint64_t c, uint64_t d) {
    int answer = -1;
    return invoke(function, (uint64_t)&answer, b, c, d) == STATUS_SUCCESS ? answer : -1;
}

static uint64_t ask_handle(Function function, uint64_t b) {
    uint64_t answer = 0;
    return invoke(function, (uint64_t)&answer, b, 0, 0) == STATUS_SUCCESS ? answer : 0;
}

static COLD void register_log(DriverLog *log) {
    uint64_t registration;
    invoke(cuLogsRegisterCallback, (uint64_t)log, 0, (uint64_t)&registration, 0);
}

void driver_listen(DriverLog *log) {
    if (!listening && !atomic_exchange(&listening, true))
        register_log(log);
}

int driver_version(void) {
    static atomic_int version = -1;
    if (version <= 0)
        version = ask_number(cuDriverGetVersion, 0, 0, 0);
    return version;
}

COLD int driver_device_count(void) {
    return ask_number(cuDeviceGetCount, 0, 0, 0);
}

HOT uint64_t driver_current_context(void) {
    uint32_t (*entry)(uint64_t *) = (uint32_t(*)(uint64_t *))(void *)entries[cuCtxGetCurrent];
    uint64_t context = 0;
    if (!entry || !driver_is_loaded())
        return 0;
    open_frame = (const void *)UINTPTR_MAX; /* it never waits, and is spared a frame pointer */
    entry(&context);
    open_frame = NULL;
    return context;
}

int driver_current_device(void) {
    return ask_number(cuCtxGetDevice, 0, 0, 0);
}

int driver_device_attribute(int attribute) {
    return ask_number(cuDeviceGetAttribute, attribute, driver_current_device(), 0);
}

/* A setting on a context's function overrides the one on its kernel. */
int driver_kernel_attribute(uint64_t kernel, bool is_function, int attribute) {
    uint64_t function = is_function ? kernel : ask_handle(cuKernelGetFunction, kernel);
    if (function)
        return ask_number(cuFuncGetAttribute, attribute, function, 0);
    return ask_number(cuKernelGetAttribute, attribute, kernel, driver_current_device());
}

bool driver_primary_context_is_gone(int device) {
    unsigned flags;
    int active = 1;
    invoke(cuDevicePrimaryCtxGetState, device, (uint64_t)&flags, (uint64_t)&active, 0);
    return !active;
}

bool driver_knows_pointer(uint64_t address) {
    return ask_number(cuPointerGetAttribute, POINTER_MEMORY_TYPE, address, 0) > 0;
}

bool driver_address_range(uint64_t address, uint64_t *base, uint64_t *size) {
    return invoke(cuMemGetAddressRange_v2, (uint64_t)base, (uint64_t)size, address, 0) == 0;
}

bool driver_memory_info(uint64_t *free, uint64_t *total) {
    return invoke(cuMemGetInfo_v2, (uint64_t)free, (uint64_t)total, 0, 0) == STATUS_SUCCESS;
}

OUT_OF_LINE bool driver_stream_is_capturing(uint64_t stream) {
    int state = 0;
    return invoke(cuStreamIsCapturing, stream, (uint64_t)&state, 0, 0) == STATUS_SUCCESS && state;
}

uint32_t driver_context_status(void) {
    size_t limit;
    return DRIVER_CALL(cuCtxGetLimit, (uint64_t)&limit, LIMIT_STACK_SIZE);
}

static int exchange_capture_mode(int mode) {
    DRIVER_CALL(cuThreadExchangeStreamCaptureMode, (uint64_t)&mode);
    return mode;
}

int driver_relax_capture(void) {
    return exchange_capture_mode(RELAXED_CAPTURE);
}

void driver_restore_capture(int mode) {
    exchange_capture_mode(mode);
}

uint32_t driver_query_stream(uint64_t stream) {
    return invoke(cuStreamQuery, stream, 0, 0, 0);
}

uint32_t driver_record_event(uint64_t event, uint64_t stream) {
    return invoke(cuEventRecord, event, stream, 0, 0);
}

uint32_t driver_synchronize(void) {
    return invoke(cuCtxSynchronize, 0, 0, 0, 0);
}

uint32_t driver_free(uint64_t address, bool is_pinned) {
    return invoke(is_pinned ? cuMemFreeHost : cuMemFree_v2, address, 0, 0, 0);
}
