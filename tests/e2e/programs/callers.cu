// The same CUDA calls from each odd place: `callers PLACE [fixed]`.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "case.h"
#include "played.cuh"

enum {
    PAGE = 4096,
    SMALL_STACK = 64 << 10,
    PROGRAMS_SHARE = 24 << 10
};

static const long FAR = 1L << 36;

static void use_cuda(void) {
    char *block, last = 0;
    OK(cudaMalloc(&block, SIZE)); // @allocates

    TRY(cudaMemcpy(block, host, SIZE + buggy, H2D)); // @overruns
    OK(cudaMemset(block, 7, SIZE));
    OK(cudaMemcpy(&last, block + SIZE - 1, 1, D2H));
    OK(cudaFree(block));
    printf("read %d\n", last);
}

static void launch_and_use_cuda(void) {
    char *block;
    OK(cudaMalloc(&block, SIZE));
    sim_store<<<1, 1>>>(block, 0);
    OK(cudaDeviceSynchronize());
    OK(cudaFree(block));
    use_cuda();
}

static void on_a_thread(void *(*body)(void *), pthread_attr_t *attributes = NULL) {
    pthread_t thread;
    OK(pthread_create(&thread, attributes, body, NULL));
    OK(pthread_join(thread, NULL));
}

static bool is_chosen(const char *place, int argc, char **argv) {
    buggy = argc < 3 || strcmp(argv[2], "fixed") != 0;
    return argc > 1 && strcmp(argv[1], place) == 0;
}

__attribute__((constructor(200))) static void construct(int argc, char **argv) {
    if (is_chosen("constructor", argc, argv))
        use_cuda();
}

static void (*while_loading)(void), (*while_closing)(void);

// lifetime_hooks.c calls these two.
extern "C" void on_library_load(int argc, char **argv) {
    if (is_chosen("constructor_of_a_needed_library", argc, argv))
        use_cuda();
    else if (while_loading)
        while_loading();
}

extern "C" void on_library_close(void) {
    if (while_closing)
        while_closing();
}

static void load_and_close(void) {
    void *library = dlopen(getenv("PLUGIN"), RTLD_NOW);
    HOLDS(library);
    OK(dlclose(library));
}

CASE(constructor) {
}

CASE(constructor_of_a_needed_library) {
}

CASE(constructor_in_dlopen) {
    while_loading = launch_and_use_cuda;
    load_and_close();
}

CASE(destructor_in_dlclose) {
    while_closing = launch_and_use_cuda;
    load_and_close();
    while_closing = NULL;
}

// The loader's lock is held, and the plugin's other half is loaded but has not started.
CASE(thread_that_a_constructor_waits_for) {
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, sim_store));
    while_loading = [] { on_a_thread([](void *none) { return launch_and_use_cuda(), none; }); };
    load_and_close();
}

// glibc's count of unloaded modules falls when a second namespace gets several.
CASE(after_dlmopen) {
    load_and_close();
    OK(cudaFree(NULL));
    HOLDS(dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW));
    launch_and_use_cuda();
}

struct CallsAtItsEnd {
    ~CallsAtItsEnd() {
        launch_and_use_cuda();
    }
};

// What is registered after CUDA has started runs before it shuts down.
CASE(static_destructor) {
    OK(cudaFree(NULL));
    static CallsAtItsEnd object;
}

CASE(exit_handler) {
    OK(cudaFree(NULL));
    OK(atexit(launch_and_use_cuda));
}

static void warm_up(void) {
    char *block;
    OK(cudaMalloc(&block, SIZE));
    sim_store<<<1, 1>>>(block, 0);
    OK(cudaFree(block));
}

CASE(thread_local_destructor) {
    on_a_thread([](void *none) {
        warm_up();
        thread_local CallsAtItsEnd object;
        return none;
    });
}

// The key is newer than the checker's, whose blocks for this thread are therefore gone.
CASE(key_destructor) {
    on_a_thread([](void *none) {
        static pthread_key_t key;
        warm_up();
        OK(pthread_key_create(&key, [](void *) { launch_and_use_cuda(); }));
        OK(pthread_setspecific(key, &key));
        return none;
    });
}

static char *small_stack(void) {
    char *pages = (char *)mmap(NULL, PAGE + SMALL_STACK, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(pages, PAGE, PROT_NONE));
    return pages + PAGE;
}

CASE(signal_handler_on_its_own_stack) {
    stack_t stack = {small_stack(), 0, SMALL_STACK};
    struct sigaction action = {};
    warm_up();
    action.sa_handler = [](int) { launch_and_use_cuda(); };
    action.sa_flags = SA_ONSTACK;
    OK(sigaltstack(&stack, NULL));
    OK(sigaction(SIGTERM, &action, NULL));
    OK(raise(SIGTERM));
}

static void on_a_small_stack(void (*body)(void)) {
    static void (*chosen)(void);
    pthread_attr_t attributes;
    chosen = body;
    OK(pthread_attr_init(&attributes));
    OK(pthread_attr_setstacksize(&attributes, SMALL_STACK));
    on_a_thread(
        [](void *none) {
            volatile char locals[PROGRAMS_SHARE];
            locals[0] = 0;
            chosen();
            return locals[0] ? NULL : none;
        },
        &attributes);
}

CASE(small_stack_thread) {
    on_a_small_stack(launch_and_use_cuda);
}

CASE(small_stack_thread_once_cuda_runs) {
    warm_up();
    on_a_small_stack(launch_and_use_cuda);
}

static char *device;

CASE(fault_on_a_small_stack) { // @finds gpu-fault
    warm_up();
    OK(cudaMalloc(&device, SIZE));
    on_a_small_stack([] {
        sim_load<<<1, 1>>>(device, buggy ? FAR : 0); // @bug
        TRY(cudaDeviceSynchronize());
    });
}

CASE(crash_on_a_small_stack) { // @finds host-access
    OK(cudaMalloc(&device, SIZE));
    on_a_small_stack([] { *(volatile char *)(buggy ? device : host) = 1; }); // @bug
}

CASE(exit_on_a_small_stack) { // @finds leak
    warm_up();
    OK(cudaMalloc(&device, SIZE)); // @bug
    on_a_small_stack([] { exit(0); });
}

// CUDA refuses these calls, and the block stays the program's.
static void call_back(void *) {
    char *block;
    TRY(cudaMalloc(&block, SIZE));       // @refused
    TRY(cudaMemset(device, 0, SIZE));    // @refused
    TRY(cudaFree(device));               // @refused
    TRY(cudaStreamSynchronize(nullptr)); // @refused
}

static void wait_and_free(void) {
    OK(cudaDeviceSynchronize());
    OK(cudaMemset(device, 0, SIZE));
    OK(cudaFree(device));
}

CASE(host_function) {
    OK(cudaMalloc(&device, SIZE));
    sim_store<<<1, 1>>>(device, 0);
    OK(cudaLaunchHostFunc(0, call_back, NULL));
    wait_and_free();
}

CASE(stream_callback) {
    OK(cudaMalloc(&device, SIZE));
    sim_store<<<1, 1>>>(device, 0);
    OK(cudaStreamAddCallback(
        0, [](cudaStream_t, cudaError_t, void *) { call_back(NULL); }, NULL, 0));
    wait_and_free();
}
