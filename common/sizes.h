/* A list of sizes in bytes and ranges of them, such as "4000,1M-2M,1G-". */
#ifndef CUDACHECK_COMMON_SIZES_H
#define CUDACHECK_COMMON_SIZES_H

#include <stdint.h>

#include "common/message.h"

enum {
    SIZE_RANGE_LIMIT = 32
};

typedef struct {
    uint64_t lowest, highest;
} SizeRange;

typedef struct {
    size_t count;
    SizeRange ranges[SIZE_RANGE_LIMIT];
} Sizes;

/* A wrong list changes nothing: the result is false, and `problem` gets what would be right. */
bool sizes_parse(Sizes *sizes, Word list, Message *problem);

bool sizes_hold(const Sizes *sizes, uint64_t size);

#endif
