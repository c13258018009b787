#line 2 "/src/faults.cu"
// One small kernel for each kind of fault. Usage: faults KIND [KIND]
// The #line above keeps the builder's folder out of the dumps.
#include <cassert>
#include <cstdio>
#include <cstring>

__device__ bool chosen() {
    return blockIdx.x == 1 && threadIdx.x == 37;
}

__device__ __forceinline__ void store(float *values, long i) {
    values[i] = 1; // @store
}

__device__ __forceinline__ void store_twice(float *values, long i) {
    store(values, i); // @store_twice
    values[1] = 2;
}

__device__ __noinline__ float load(const float *values, long i) {
    return 2 * values[i]; // @load
}

__device__ __noinline__ int descend(volatile float *values, long depth) {
    volatile int frame[64];
    frame[depth % 64] = values[0];
    return depth ? descend(values, depth - 1) + frame[1] : 0;
}

__global__ void inlined(float *values, long far) {
    store_twice(values, chosen() ? far : 0); // @inlined
}

__global__ void called(float *values, long far) {
    values[2] = load(values, chosen() ? far : 0); // @called
}

__global__ void misaligned(float *values, long far) {
    if (chosen())
        *(double *)(values + 1 + (far & 1)) = 3; // @misaligned
}

__global__ void shared(float *values, long far) {
    __shared__ float tile[64];
    tile[chosen() ? far >> 16 : threadIdx.x] = 2; // @shared
    __syncthreads();
    values[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void local(float *values, long far) {
    volatile float own[16];
    own[chosen() ? far >> 20 : 0] = 2; // @local
    values[0] = own[0];
}

__global__ void asserts(float *values, long far) {
    assert(!chosen() || far < 100); // @asserts
    values[0] = 1;
}

__global__ void traps(float *values, long far) {
    if (chosen() && far)
        __trap(); // @traps
    values[0] = 1;
}

__global__ void recursion(float *values, long far) {
    if (chosen())
        values[1] = descend(values, far); // @recursion
}

__global__ void jumps(float *values, long far) {
    if (chosen())
        ((void (*)(float *))far)(values); // @jumps
}

__global__ void spins(float *values, long far) {
    while (chosen() && *(volatile float *)(values + 99) < far) { // @spins
    }
}

__global__ void waits(float *values, long far) {
    while (threadIdx.x / 32 == 2 && *(volatile float *)(values + 99) < far) { // @waits
    }
    __syncthreads();
    values[threadIdx.x] = 0;
}

__global__ void prints(float *values, long far) {
    if (chosen())
        printf((const char *)(values + far), 1); // @prints
}

struct Kind {
    const char *name;
    void (*kernel)(float *, long);
    int threads;
};

const Kind KINDS[] = {
    {"inlined", inlined, 64},     {"called", called, 64}, {"misaligned", misaligned, 64},
    {"shared", shared, 64},       {"local", local, 64},   {"asserts", asserts, 64},
    {"recursion", recursion, 64}, {"traps", traps, 64},   {"jumps", jumps, 64},
    {"prints", prints, 64},       {"spins", spins, 64},   {"waits", waits, 96},
};

int main(int argc, char **argv) {
    float *values;
    cudaMalloc(&values, 4096);
    cudaMemset(values, 0, 4096);
    // Loading a kernel would wait for one that spins, so all are loaded first.
    cudaFuncAttributes attributes;
    for (const Kind &kind : KINDS)
        cudaFuncGetAttributes(&attributes, kind.kernel);
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (int i = 1; i < argc; i++)
        for (const Kind &kind : KINDS)
            if (strcmp(argv[i], kind.name) == 0)
                kind.kernel<<<2, kind.threads, 0, streams[i % 2]>>>(values, 1L << 36);
    puts("launched");
    fflush(stdout);
    cudaDeviceSynchronize();
    // The wait may return while the driver is still writing. It ends the process when it is done.
    return getchar();
}
