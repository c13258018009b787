// GPU faults and hangs, and the ways in which a program meets them or fails to.
#include "case.h"
#include "played.cuh"

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <vector>

static const long FAR = 1L << 36;
static char *device;
static char *flag;

__global__ void innocent(char *p) {
    p[0] = 0;
}

// A launch of a kernel that is not loaded yet would wait for those before it.
static void prepare() {
    cudaFuncAttributes attributes;
    OK(cudaMalloc(&device, SIZE)); // @allocated
    OK(cudaMallocHost(&flag, SIZE));
    memset(flag, 0, SIZE);
    for (auto kernel : {sim_store, sim_load, sim_spin, sim_assert})
        OK(cudaFuncGetAttributes(&attributes, kernel));
    innocent<<<1, 1>>>(device);
    OK(cudaDeviceSynchronize());
}

static void stray(cudaStream_t stream = 0) {
    sim_load<<<2, 64, 0, stream>>>(device, buggy ? FAR : 0); // @stray
}

// A store does not hold its kernel up, so the kernel has ended by the time that it faults.
static void stray_store(cudaStream_t stream = 0) {
    sim_store<<<1, 1, 0, stream>>>(device, buggy ? FAR : 0); // @late_store
}

// Keeps the stream from running until release.
static void hold(cudaStream_t stream = 0) {
    sim_spin<<<1, 1, 0, stream>>>(flag, 0); // @hold
}

static void release() {
    *(volatile char *)flag = 1;
}

CASE(among_innocents) {
    prepare();
    for (int i = 0; i < 20; i++)
        innocent<<<1, 1>>>(device); // @before
    stray();
    for (int i = 0; i < 300; i++)
        innocent<<<1, 1>>>(device);
    TRY(cudaDeviceSynchronize()); // @surfaces
    TRY(cudaMemset(device, 0, SIZE));
    TRY(cudaFree(device));
}

CASE(alone) {
    prepare();
    stray();
    TRY(cudaDeviceSynchronize()); // @surfaces
}

CASE(same_kernel_other_arguments) {
    prepare();
    sim_load<<<2, 64>>>(device, 0);
    stray();
    sim_load<<<2, 64>>>(device, 1);
    TRY(cudaDeviceSynchronize());
}

CASE(twins) {
    prepare();
    hold();
    stray();
    sim_load<<<2, 64>>>(device, FAR); // @twin
    release();
    TRY(cudaDeviceSynchronize());
}

CASE(null_among_innocents) {
    prepare();
    hold();
    innocent<<<1, 1>>>(device);
    sim_load<<<1, 1>>>(nullptr, 0); // @null
    innocent<<<1, 1>>>(device);
    release();
    TRY(cudaDeviceSynchronize());
}

CASE(in_graph) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    prepare();
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    innocent<<<1, 1, 0, stream>>>(device);
    stray(stream);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph));
    OK(cudaGraphLaunch(replay, stream)); // @replay
    TRY(cudaStreamSynchronize(stream));
}

CASE(misaligned) {
    prepare();
    sim_misaligned<<<1, 1>>>(device, 0);
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemset(device, 0, SIZE));
}

CASE(asserts) {
    prepare();
    sim_assert<<<1, 1>>>(device, 5); // @asserts
    TRY(cudaDeviceSynchronize());
    TRY(cudaMemset(device, 0, SIZE));
}

static volatile int callback_status = -1;

// Nothing that is queued behind the fault may run, or be told that all is well.
CASE(work_behind) {
    cudaStream_t stream;
    prepare();
    OK(cudaStreamCreate(&stream));
    hold(stream);
    sim_assert<<<1, 1, 0, stream>>>(device, 5);
    sim_store<<<1, 1, 0, stream>>>(flag, 1);
    OK(cudaLaunchHostFunc(
        stream, [](void *) { flag[2] = 1; }, nullptr));
    OK(cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t status, void *) { callback_status = status; }, nullptr,
        0));
    release();
    TRY(cudaStreamSynchronize(stream));
    for (int i = 0; i < 5000 && callback_status < 0; i++)
        usleep(1000);
    printf("kernel %d, host function %d, callback %d\n", flag[1], flag[2], callback_status);
}

static cudaError_t meet(int way, cudaStream_t stream, cudaEvent_t event) {
    cudaError_t status = cudaErrorNotReady;
    char byte;
    while (way < 2 && status == cudaErrorNotReady)
        status = way ? cudaEventQuery(event) : cudaStreamQuery(stream);
    if (way == 2)
        return cudaStreamSynchronize(stream);
    if (way == 3)
        return cudaEventSynchronize(event);
    if (way == 4)
        return cudaMemcpy(&byte, device, 1, D2H);
    return way == 5 ? cudaDeviceSynchronize() : status;
}

CASE(on_every_thread) {
    cudaStream_t stream;
    cudaEvent_t event;
    int statuses[6][2];
    prepare();
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    hold(stream);
    if (strcmp(case_argument, "assert") == 0)
        sim_assert<<<1, 1, 0, stream>>>(device, 5);
    else if (strcmp(case_argument, "store") == 0)
        stray_store(stream);
    else
        stray(stream);
    OK(cudaEventRecord(event, stream));
    std::vector<std::thread> threads;
    for (int way = 0; way < 6; way++)
        threads.emplace_back([&, way] {
            statuses[way][0] = meet(way, stream, event);
            statuses[way][1] = cudaMemset(device, 0, SIZE);
        });
    usleep(20000);
    release();
    for (int way = 0; way < 6; way++) {
        threads[way].join();
        printf("%d %d\n", statuses[way][0], statuses[way][1]);
    }
}

CASE(store_is_met) {
    cudaStream_t stream;
    cudaEvent_t event;
    int way = atoi(case_argument);
    prepare();
    OK(cudaStreamCreateWithFlags(&stream, way == 4 ? 0 : cudaStreamNonBlocking));
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    stray_store(stream);
    if (way == 1 || way == 3)
        cudaEventRecord(event, stream);
    if (way == 7)
        cudaLaunchHostFunc(
            stream, [](void *) { flag[2] = 1; }, nullptr);
    int status = way == 6 ? cudaFree(device) : meet(way == 7 ? 2 : way, stream, event);
    printf("status %d, host function %d\n", status, flag[2]);
}

CASE(idle_stream_stays_idle) {
    prepare();
    sim_store<<<1, 1>>>(flag, 0);
    while (cudaStreamQuery(0) == cudaErrorNotReady) {
    }
    OK(cudaStreamQuery(0));
}

CASE(resets_and_goes_on) {
    prepare();
    stray_store();
    TRY(cudaDeviceSynchronize());
    TRY(cudaDeviceReset());
    TRY(cudaDeviceSynchronize());
    TRY(cudaSetDevice(0));
    TRY(cudaFree(nullptr));
}

CASE(crashes_in_a_later_call) {
    prepare();
    stray_store();
    usleep(400000);
    cuDeviceGetCount((int *)0x30);
}

CASE(ends) {
    prepare();
    stray_store();
    if (strcmp(case_argument, "_exit") == 0)
        _exit(3);
    if (strcmp(case_argument, "abort") == 0)
        abort();
    if (strcmp(case_argument, "sigterm") == 0)
        kill(getpid(), SIGTERM);
    if (strcmp(case_argument, "quick_exit") == 0)
        quick_exit(4);
    if (strcmp(case_argument, "sigsegv") == 0)
        raise(SIGSEGV);
    if (strcmp(case_argument, "sigfpe") == 0)
        asm volatile("div %0" : : "r"(0) : "eax", "edx");
    if (strcmp(case_argument, "sigill") == 0)
        __builtin_trap();
    if (strcmp(case_argument, "sigbus") == 0)
        *(volatile char *)mmap(nullptr, SIZE, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0) = 1;
    if (strcmp(case_argument, "reset") == 0)
        cudaDeviceReset();
}

CASE(ends_well) {
    buggy = 0;
    ends();
}

// It is killed once the log holds a whole line with the words that it is given.
CASE(idles) {
    prepare();
    stray();
    for (int i = 0; i < 6000; i++, usleep(10000)) {
        char line[1 << 16];
        FILE *log = fopen(getenv("CUDACHECK_LOG"), "r");
        while (log && fgets(line, sizeof line, log))
            if (strstr(line, case_argument) && strchr(line, '\n'))
                raise(SIGKILL);
        if (log)
            fclose(log);
    }
}

CASE(faults_in_exit_handler) {
    OK(cudaFree(nullptr));
    atexit([] { stray(); });
    prepare();
}

CASE(callback_exits) {
    prepare();
    hold();
    stray();
    OK(cudaStreamAddCallback(
        0, [](cudaStream_t, cudaError_t, void *) { _exit(3); }, nullptr, 0));
    release();
    sleep(60);
}

CASE(store_during_capture) {
    cudaStream_t stream;
    prepare();
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    stray_store();
    TRY(cudaStreamSynchronize(0));
}

CASE(second_device_faults_too) {
    asserts();
    OK(cudaSetDevice(1));
    alone();
}

CASE(waits_beside_the_legacy_stream) {
    cudaStream_t stream;
    prepare();
    OK(cudaStreamCreate(&stream));
    for (int queries = 0; queries < 2; queries++) {
        flag[0] = 0;
        innocent<<<1, 1, 0, stream>>>(device);
        hold();
        while (queries && cudaStreamQuery(stream) == cudaErrorNotReady) {
        }
        OK(cudaStreamSynchronize(stream));
        OK(cudaStreamQuery(stream));
        release();
        OK(cudaDeviceSynchronize());
    }
}

CASE(other_thread_unblocks_a_device_wait) {
    cudaStream_t first;
    cudaStream_t second;
    prepare();
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    hold(first);
    std::thread other([&] {
        usleep(100000);
        sim_store<<<1, 1, 0, second>>>(flag, 0);
        OK(cudaStreamSynchronize(second));
    });
    OK(cudaDeviceSynchronize());
    other.join();
}

CASE(abort_beats_exit) {
    static volatile bool is_aborting;
    prepare();
    hold();
    std::thread([] {
        is_aborting = true;
        abort();
    }).detach();
    while (!is_aborting) {
    }
    usleep(200000);
    _exit(0);
}

CASE(main_thread_leaves) {
    prepare();
    pthread_exit(nullptr);
}

CASE(leaves_a_kernel_running) {
    prepare();
    hold();
}

CASE(signal_actions) {
    struct sigaction action;
    prepare();
    OK(sigaction(SIGTERM, nullptr, &action));
    HOLDS(action.sa_handler == SIG_DFL && !(action.sa_flags & SA_SIGINFO));
    HOLDS(signal(SIGTERM, [](int) { flag[0] = 1; }) == SIG_DFL);
    raise(SIGTERM);
    HOLDS(flag[0]);
    signal(SIGTERM, SIG_DFL);
    raise(SIGTERM);
}

CASE(own_dump_settings) {
    bool enabled = true;
    int flags = -1;
    size_t size = sizeof enabled;
    OK(cuInit(0));
    OK(cuCoredumpGetAttributeGlobal(CU_COREDUMP_ENABLE_ON_EXCEPTION, &enabled, &size));
    size = sizeof flags;
    OK(cuCoredumpGetAttributeGlobal(CU_COREDUMP_GENERATION_FLAGS, &flags, &size));
    printf("enabled %d, flags %d\n", enabled, flags);
    alone();
}

// Lets the kernel go once the log has a report.
static void release_when_reported() {
    for (int i = 0; i < 6000 && buggy; i++, usleep(10000))
        if (access(getenv("CUDACHECK_LOG"), F_OK) == 0) {
            FILE *log = fopen(getenv("CUDACHECK_LOG"), "r");
            bool has_line = fgetc(log) != EOF;
            fclose(log);
            if (has_line)
                break;
        }
    release();
}

CASE(hangs) {
    prepare();
    hold();
    std::thread rescuer(release_when_reported);
    TRY(cudaDeviceSynchronize()); // @waits
    rescuer.join();
}

CASE(polls) {
    prepare();
    hold();
    std::thread rescuer(release_when_reported);
    while (cudaStreamQuery(0) == cudaErrorNotReady) // @waits
        usleep(1000);
    rescuer.join();
}

CASE(monitored) {
    prepare();
    hold();
    for (int step = 0; step < 15; step++) {
        sim_spin<<<1, 1>>>(flag, step + 1);
        HOLDS(cudaStreamQuery(0) == cudaErrorNotReady);
        usleep(100000);
        flag[step] = 1;
    }
    flag[15] = 1;
    OK(cudaDeviceSynchronize());
}

CASE(busy_host) {
    prepare();
    hold();
    sleep(2);
    release();
    OK(cudaDeviceSynchronize());
}
