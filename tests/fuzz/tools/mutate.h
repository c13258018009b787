/* Mutations that keep an input's frame whole, so that most of them get past the first check. Each
 * has the contract of LLVMFuzzerCustomMutator, and leaves some turns to libFuzzer's own. */
#ifndef CUDACHECK_TESTS_FUZZ_TOOLS_MUTATE_H
#define CUDACHECK_TESTS_FUZZ_TOOLS_MUTATE_H

#include "tests/fuzz/tools/fuzz.h"

/* Changes one section or its header in place, in nested files too. */
size_t mutate_elf(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Copies lines, drops lines, words and operands, and puts one word in the place of another. */
size_t mutate_text(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Changes one value in one of the lines, each of which is JSON. */
size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static inline size_t random_below(unsigned *seed, size_t limit) {
    return limit ? (size_t)rand_r(seed) % limit : 0;
}

#define RANDOM_OF(seed, array) ((array)[random_below(seed, sizeof(array) / sizeof *(array))])

typedef struct {
    size_t start, size;
} Piece;

/* A line, with its newline. */
Piece random_line(const uint8_t *data, size_t size, unsigned *seed);

/* Returns the new size. `other` may lie in `data`. Nothing changes if it does not fit. */
size_t replace_piece(uint8_t *data, size_t size, size_t capacity, Piece old, Bytes other);

#endif
