// What checking adds to a memset at a random address, among few live blocks and then among many.
// Batches through the checker alternate with batches that go straight to the driver, in one process.
// For each count it prints the blocks that are live, then the added nanoseconds of some rounds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <vector>

using Memset = decltype(&cuMemsetD8Async);
using Clock = std::chrono::steady_clock;

enum { BLOCK_SIZE = 256, BATCH = 200, PAIRS = 51 };

// A driver may slow down as its blocks multiply.
constexpr std::chrono::seconds PATIENCE(30);

static std::vector<CUdeviceptr> blocks;

static void grow_to(size_t count) {
    for (auto start = Clock::now(); blocks.size() < count && Clock::now() - start < PATIENCE;) {
        void *block;
        if (cudaMalloc(&block, BLOCK_SIZE) != cudaSuccess) exit(1);
        // The simulator would pay for the first touch of each page while it is timed.
        if ((size_t)block % 4096 == 0) cudaMemsetAsync(block, 0, 1);
        blocks.push_back((CUdeviceptr)block);
    }
}

static double nanoseconds(Memset memset) {
    CUdeviceptr targets[BATCH];
    for (CUdeviceptr &target : targets) target = blocks[random() % blocks.size()] + random() % BLOCK_SIZE;
    auto start = Clock::now();
    for (CUdeviceptr target : targets)
        if (memset(target, 0, 1, nullptr) != CUDA_SUCCESS) exit(1);
    std::chrono::duration<double, std::nano> took = Clock::now() - start;
    if (cudaDeviceSynchronize() != cudaSuccess) exit(1);
    return took.count() / BATCH;
}

static double median_added(Memset checked, Memset native) {
    double added[PAIRS];
    for (double &each : added) {
        each = nanoseconds(checked);
        each -= nanoseconds(native);
    }
    std::sort(added, added + PAIRS);
    return added[PAIRS / 2];
}

int main(int argc, char **argv) {
    // The checker stands in for dlsym, but not for dlvsym.
    auto libc_dlsym = (decltype(&dlsym))dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (argc != 2 || !libc_dlsym || !driver) return 2;
    Memset checked = (Memset)dlsym(driver, "cuMemsetD8Async");
    Memset native = (Memset)libc_dlsym(driver, "cuMemsetD8Async");
    if (checked == native) {
        fputs("the checker is not loaded\n", stderr);
        return 1;
    }
    for (size_t count : {1000, 1000000}) {
        grow_to(count);
        printf("%zu", blocks.size());
        for (int round = 0; round < atoi(argv[1]); round++) printf(" %.1f", median_added(checked, native));
        puts("");
    }
}
