// Linked after device.cu.
__device__ __forceinline__ void of_second_unit(int *counts) {
    asm volatile("nanosleep.u32 0x5a5a0007;"); // inner
}

__device__ void elsewhere(int *counts) {
    counts[0] = counts[1];
    of_second_unit(counts); // outer
}
