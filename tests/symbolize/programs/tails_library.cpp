// Stands in for CUDA, and is built without -g. Prints where each call will return to.
#include "tails.h"

#include <cstdio>

extern "C" char __executable_start;

void begin(const char *name) {
    std::printf("%s ", name);
}

void report(const char *call, void *return_address) {
    std::printf("%s %tx\n", call, static_cast<char *>(return_address) - &__executable_start - 1);
}

KEEP int cudaFree(int) {
    report("cudaFree", __builtin_return_address(0));
    return 0;
}

KEEP int cudaMemset_ptds(int) {
    report("cudaMemset", __builtin_return_address(0));
    return 0;
}

int undescribed(int value) {
    return cudaFree(value);
}
