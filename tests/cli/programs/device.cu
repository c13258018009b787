// Never runs. A test finds each marked instruction by its operand.
#define MARK(number) asm volatile("nanosleep.u32 0x5a5a00" #number ";")

__device__ __forceinline__ void inner(int *counts) {
    MARK(01);             // inner
    atomicAdd(counts, 2); // atomic
}

__device__ __forceinline__ void outer(int *counts) {
    counts[1] = counts[2];
    inner(counts); // outer
}

__device__ __noinline__ void shared_by_two(int *counts) {
    counts[3] = counts[4];
    MARK(02); // shared
}

__device__ __noinline__ void called_by_one(int *counts) {
    counts[5] = counts[6];
    MARK(03); // called
}

extern "C" __global__ void first(int *counts) {
    outer(counts);         // first inlines
    shared_by_two(counts); // first shares
    called_by_one(counts); // first calls
    MARK(04);              // first ends
}

extern "C" __global__ void second(int *counts) {
    shared_by_two(counts);
    MARK(05);        // second spins
    MARK(06);        // second spins too
    __syncthreads(); // second waits
    counts[7] = counts[8];
}

#ifdef LINKED
__device__ void elsewhere(int *counts);

extern "C" __global__ void third(int *counts) {
    elsewhere(counts);
}
#endif
