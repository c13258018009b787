// Many threads use CUDA from their first instruction, while others fork and load libraries.
// The second argument lists builds of plugin.c, with a colon after each.
#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"
#include "played.cuh"

enum {
    WORKERS = 64,
    FORKERS = 2,
    MOST_THREADS = WORKERS + FORKERS + 8,
    ROUNDS = 24,
    FORKS = 12,
    FEWEST_LOADS = 10,
    MOST_LOADS = 100,
    ERRING_ROUND = 8
};

static pthread_barrier_t start;
static std::atomic<int> working{WORKERS};
static bool makes_errors;
static void *libc;

static void round_trip(char *block, size_t size, cudaStream_t stream, char fill) {
    char sent[SIZE], received[SIZE];
    memset(sent, fill, size);
    OK(cudaMemcpyAsync(block, sent, size, H2D, stream));
    sim_store<<<1, 1, 0, stream>>>(block, size - 1);
    OK(cudaGetLastError());
    OK(cudaMemcpyAsync(received, block, size, D2H, stream));
    OK(cudaStreamSynchronize(stream));
    sent[size - 1] = 1;
    HOLDS(memcmp(sent, received, size) == 0);
}

static void use_other_kinds(cudaStream_t stream, int round) {
    char *block;
    cudaEvent_t event;
    if (round % 4 == 0) {
        OK(cudaMallocHost(&block, SIZE));
        OK(cudaFreeHost(block));
    } else if (round % 4 == 1) {
        OK(cudaMallocAsync(&block, SIZE, stream));
        round_trip(block, SIZE, stream, 2);
        OK(cudaFreeAsync(block, stream));
    } else if (round % 4 == 2) {
        OK(cudaEventCreate(&event));
        OK(cudaEventRecord(event, stream));
        OK(cudaEventSynchronize(event));
        OK(cudaEventDestroy(event));
    } else if (round == 3) {
        OK(cudaMalloc(&block, LARGE));
        OK(cudaFree(block));
    }
}

// None of these depends on whether another thread has been given a freed address.
static void err(long number, char *block, size_t size) {
    if (number % 4 == 0)
        HOLDS(cudaMemset(block, 0, size + 1)); // @errs memset-out-of-bounds
    else if (number % 4 == 1)
        HOLDS(cudaMemcpy(block, host, size + 1, H2D)); // @errs copy-out-of-bounds
    else if (number % 4 == 2)
        HOLDS(cudaSetDevice(77)); // @errs invalid-device
    else
        sim_store<<<1, 4096>>>(block, 0); // @errs launch-limit
    HOLDS(cudaGetLastError() != cudaSuccess);
}

static void *work(void *argument) {
    long number = (long)argument;
    cudaStream_t stream;
    pthread_barrier_wait(&start);
    OK(cudaStreamCreate(&stream));
    for (int round = 0; round < ROUNDS; round++) {
        char *block;
        size_t size = 1 + (number * 131 + round * 977) % SIZE;
        OK(cudaMalloc(&block, size));
        round_trip(block, size, stream, number + 2);
        if (makes_errors && round % ERRING_ROUND == 0)
            err(number, block, size);
        use_other_kinds(stream, round);
        OK(cudaFree(block));
    }
    OK(cudaStreamDestroy(stream));
    working--;
    return NULL;
}

static void *fork_children(void *) {
    pthread_barrier_wait(&start);
    for (int done = 0; done < FORKS; done++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(!dlsym(libc, "puts"));
        HOLDS(child > 0 && waitpid(child, &status, 0) == child && status == 0);
        usleep(10000);
    }
    return NULL;
}

// The loader has such a lock too, but ThreadSanitizer does not see that one.
static std::mutex loading;

static void *open_plugin(const char *path, int flags) {
    std::lock_guard<std::mutex> lock(loading);
    return dlopen(path, flags);
}

static int close_plugin(void *plugin) {
    std::lock_guard<std::mutex> lock(loading);
    return dlclose(plugin);
}

static void *load_and_close(void *path) {
    pthread_barrier_wait(&start);
    for (int done = 0; done < MOST_LOADS && (working || done < FEWEST_LOADS); done++) {
        void *plugin = open_plugin((char *)path, done % 2 ? RTLD_NOW : RTLD_LAZY);
        HOLDS(plugin);
        void *block = ((void *(*)(size_t))dlsym(plugin, "plugin_allocate"))(SIZE);
        OK(((int (*)(void *, size_t))dlsym(plugin, "plugin_clear"))(block, SIZE));
        // The last runtime to leave takes the context with it, so this one calls CUDA first.
        OK(cudaMemset(block, 0, SIZE));
        OK(close_plugin(plugin));
        OK(cudaFree(block));
    }
    return NULL;
}

static void run_crowd(void) {
    pthread_t threads[MOST_THREADS];
    char *paths = strdup(case_argument);
    int count = WORKERS + FORKERS;
    for (const char *letter = paths; *letter; letter++)
        count += *letter == ':';
    HOLDS(count <= MOST_THREADS);
    libc = dlopen("libc.so.6", RTLD_NOW);
    OK(pthread_barrier_init(&start, NULL, count));
    for (long i = 0; i < count; i++) {
        if (i < WORKERS + FORKERS)
            OK(pthread_create(&threads[i], NULL, i < WORKERS ? work : fork_children, (void *)i));
        else
            OK(pthread_create(&threads[i], NULL, load_and_close, strsep(&paths, ":")));
    }
    for (int i = 0; i < count; i++)
        OK(pthread_join(threads[i], NULL));
}

CASE(correct) {
    run_crowd();
}

CASE(with_errors) {
    makes_errors = true;
    run_crowd();
}
