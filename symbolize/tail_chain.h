/* What a search for tail calls finds. */
#ifndef CUDACHECK_SYMBOLIZE_TAIL_CHAIN_H
#define CUDACHECK_SYMBOLIZE_TAIL_CHAIN_H

#include <stddef.h>
#include <stdint.h>

enum {
    TAIL_CALLS_MAX = 16
};

/* Jumps that took the place of calls, innermost first, each as an address to symbolize. */
typedef struct {
    uint64_t addresses[TAIL_CALLS_MAX];
    size_t count;
} TailCalls;

#endif
