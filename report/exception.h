/* The GPU's exceptions in plain words. */
#ifndef CUDACHECK_REPORT_EXCEPTION_H
#define CUDACHECK_REPORT_EXCEPTION_H

#include <stdint.h>

/* As CUDA's debugger numbers them. */
enum {
    EXCEPTION_ILLEGAL_INSTRUCTION = 4,
    EXCEPTION_INVALID_PC = 8,
    EXCEPTION_ASSERT = 12,
};

const char *exception_words(uint32_t exception);

#endif
