// Every way to fault that a GPU tells apart. Each case prints the status, for comparison.
#include "case.h"

#include <cassert>

#define FAULT(name, blocks, threads, ...)                                                          \
    __global__ void name##_kernel(char *p, long n) {                                               \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    CASE(name) {                                                                                   \
        launch(name##_kernel, blocks, threads);                                                    \
    }

static void launch(void (*kernel)(char *, long), int blocks, int threads) {
    char *device;
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMemset(device, 0, SIZE));
    kernel<<<blocks, threads>>>(device, 1);
    TRY(cudaMemcpy(host, device, SIZE, D2H));
    TRY(cudaDeviceSynchronize());
    TRY(cudaFree(device));
}

__device__ __noinline__ int descend(volatile char *p, long depth) {
    volatile int frame[64];
    frame[depth % 64] = p[0];
    return depth ? descend(p, depth - 1) + frame[1] : 0;
}

// The compiler must not know which memory a pointer is in.
template <class T> __device__ T *opaque(T *pointer) {
    asm volatile("" : "+l"(pointer));
    return pointer;
}

__device__ void call(char *target, char *p) {
    ((void (*)(char *))target)(p);
}

__device__ void linger(long cycles) {
    for (long end = clock64() + cycles; clock64() < end;) {
    }
}

// clang-format off
FAULT(far_load, 1, 1, p[0] = p[n << 36])
FAULT(far_store, 1, 1, p[n << 36] = 1)
FAULT(far_atomic, 1, 1, atomicAdd((int *)(p + (n << 36)), 1))
FAULT(null_load, 1, 1, p[0] = *(char *)(n - 1))
FAULT(beyond_56_bits, 1, 1, p[0] = p[n << 57])
FAULT(negative, 1, 1, p[0] = *(char *)-n)
FAULT(misaligned_load, 1, 1, p[0] = *(int *)(p + n) == 5)
FAULT(misaligned_atomic, 1, 1, atomicAdd((int *)(p + n), 1))
FAULT(misaligned_shared, 1, 1, __shared__ int tile[8]; p[0] = *(volatile int *)((char *)tile + n) == 5)
FAULT(past_shared, 1, 1, __shared__ volatile char tile[8]; p[0] = tile[n << 20])
FAULT(past_local, 1, 1, volatile char own[64]; own[n << 20] = 1; p[0] = own[n])
FAULT(shared_as_global, 1, 1, __shared__ char tile[8]; p[0] = __ldg(opaque(tile) + n))
FAULT(recursion, 1, 1, p[0] = descend(p, n << 30))
FAULT(traps, 1, 1, __trap())
FAULT(asserts, 2, 64, assert(n < 0))
FAULT(calls_far, 1, 1, call((char *)(n << 36), p))
FAULT(full_gpu, 4096, 1024, linger(2000000); if (blockIdx.x == 200) p[0] = p[n << 36]; linger(2000000))
// clang-format on
